//! The native half of the Python package. It carries values across, and decides nothing.

mod arrays;
mod board;
mod caller;
mod estimators;
mod lab;
mod model;
mod request;
mod values;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::process::ExitCode;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arrays::Batches,
        board::Board,
        lab::Lab,
        model::Model,
        values::{Error, Refusal},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MAX_SIMULATIONS: usize = fliplab::MAX_SIMULATIONS;

    #[pymodule_init]
    fn init(_module: &Bound<PyModule>) -> PyResult<()> {
        // Panics are reported as errors, so print nothing. The hook affects only this library.
        std::panic::set_hook(Box::new(|_| {}));
        Ok(())
    }

    /// Runs the `fliplab` command, and returns whether it succeeded.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> bool {
        py.detach(|| fliplab::Lab::new().main_with(arguments)) == ExitCode::SUCCESS
    }
}
