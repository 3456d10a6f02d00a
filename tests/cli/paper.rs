//! What goes into a paper: tables through LaTeX, and figures through the usual converters.

use std::process::Command;

use crate::folder::*;

fn run_tool(folder: &Folder, command: &str) -> String {
    let words = shlex::split(command).unwrap();
    let output = Command::new(&words[0]).args(&words[1..]).current_dir(folder.path("")).output();
    let output = output.unwrap_or_else(|why| panic!("{command}: {why}"));
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stdout));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
#[ignore = "needs pdflatex and pdftotext"]
fn tables_compile_without_a_package_and_users_names_stay_text() {
    let folder = Folder::new();
    let config = r"games.count = 40
        rows.features = ['turn']
        models.'[50%] \input{x} $#&~^' = { kind = 'tree' }
        models.linear = {}";
    folder.write("c.toml", config).text("run c.toml");
    folder.text("run c.toml --seed 2");
    folder.text("compare c --to runs.tex");
    folder.text("run flip-study --set ceiling.playouts=8");

    let tables = [folder.find("reports/*/table.tex"), folder.find("runs.tex")].concat();
    let inputs = tables.iter().map(|table| format!("\\input{{{}}}\n\n", table.display()));
    let start = r"\documentclass{article}\pdfpagewidth=60cm\begin{document}";
    folder.write("paper.tex", format!("{start}\n{}\\end{{document}}", String::from_iter(inputs)));
    run_tool(&folder, "pdflatex -halt-on-error -no-shell-escape paper.tex");

    let text = run_tool(&folder, "pdftotext -layout paper.pdf -");
    assert!(text.contains(r"[50%] \input{x} $#&") && text.contains("discs-after [leak]"), "{text}");
}

#[test]
#[ignore = "needs rsvg-convert, CairoSVG and pdftotext"]
fn figures_keep_their_numeric_axes_and_their_labels_as_pdf() {
    let folder = Folder::new();
    folder.text("run winning-moves");
    for (figure, words) in [
        ("test-accuracy", ["0.34", "0.36", "ceiling"]),
        ("accuracy-against-strength", ["0.340", "0.8", "logistic"]),
    ] {
        let file = folder.find(&format!("reports/*/figures/*{figure}*")).remove(0);
        // CairoSVG paints a text's outline over it, whatever this property says.
        assert!(!std::fs::read_to_string(&file).unwrap().contains("paint-order"));

        for converter in ["rsvg-convert -f pdf", "cairosvg"] {
            run_tool(&folder, &format!("{converter} {} -o figure.pdf", file.display()));
            let text = run_tool(&folder, "pdftotext figure.pdf -");
            assert!(words.iter().all(|word| text.contains(word)), "{converter}: {text}");
        }
    }
}
