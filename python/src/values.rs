//! Errors and plain data, on their way between the languages.

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pyo3::create_exception!(
    fliplab,
    Error,
    PyException,
    "Something that fliplab could not do. `kind` says what, such as \"UnknownName\".\n\
     docs/python.md lists the kinds."
);

pyo3::create_exception!(
    fliplab._native,
    Refusal,
    PyException,
    "Raised by a callback to give the lab an error, which it may put in its place or get over."
);

/// The flags that an error's help may name, and the arguments that do the same in Python.
const ARGUMENTS: [(&str, &str); 5] = [
    ("start fliplab with --allow-exec", "pass allow_exec=True"),
    ("--number N", "number=N"),
    ("--port", "port=N"),
    ("--skip-invalid", "skip_invalid=True"),
    ("--up-to N", "up_to=N"),
];

pub(crate) fn exception(error: fliplab::Error) -> PyErr {
    let mut message = error.to_string();
    let help = message.split_off(message.rfind("\n  help: ").unwrap_or(message.len()));
    message += &ARGUMENTS.iter().fold(help, |help, (flag, argument)| help.replace(flag, argument));

    let raised = Error::new_err(message);
    let kind = format!("{:?}", error.kind());
    Python::attach(|py| raised.value(py).setattr("kind", kind)).err().unwrap_or(raised)
}

/// Converts a value to dicts, lists, strings and numbers, by way of JSON.
pub(crate) fn to_python(py: Python, value: &impl Serialize) -> PyResult<Py<PyAny>> {
    let json = serde_json::to_string(value).map_err(invalid)?;
    Ok(py.import("json")?.call_method1("loads", (json,))?.unbind())
}

pub(crate) fn from_python<T: DeserializeOwned>(value: &Bound<PyAny>) -> PyResult<T> {
    let json: String = value.py().import("json")?.call_method1("dumps", (value,))?.extract()?;
    serde_json::from_str(&json).map_err(invalid)
}

fn invalid(why: serde_json::Error) -> PyErr {
    PyValueError::new_err(why.to_string())
}

/// Looks up `name` in `options`. The error calls the argument `what`.
pub(crate) fn named<T: Copy>(what: &str, name: &str, options: &[(&str, T)]) -> PyResult<T> {
    let found = options.iter().find(|(known, _)| *known == name);
    found.map(|&(_, option)| option).ok_or_else(|| {
        let names = Vec::from_iter(options.iter().map(|(known, _)| known));
        PyValueError::new_err(format!("{what} is one of {names:?}, not {name:?}"))
    })
}
