//! `fliplab solve`

use std::time::Instant;

use fliplab_core::error::Result;
use fliplab_core::player::MAX_EMPTIES;
use fliplab_core::text::{count, plural};
use fliplab_lab::lab::{Lab, Solutions, Solved};
use fliplab_lab::report::Table;

use super::console::Console;
use super::options::FileFlags;

/// Find the exact score and a best move of endgames
#[derive(clap::Args)]
#[command(after_help = format!("\
A file holds positions, or games that stop early. A transcript or a board may stand in its place.
The limit is {MAX_EMPTIES} empty squares; 20 take a moment, and each more over twice as long.

Examples:
  fliplab solve endgames.obf
  fliplab solve games.txt --up-to 24"))]
pub(super) struct Args {
    #[command(flatten)]
    input: FileFlags,
    /// Leave out the positions with more empty squares than this
    #[arg(long, value_name = "N")]
    up_to: Option<usize>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let started = Instant::now();
        let solutions = lab.solve(&self.input.files()?, self.up_to)?;
        let seconds = started.elapsed().as_secs_f64();
        console.result(&solutions, || table(&solutions) + "\n" + &summary(&solutions, seconds))
    }
}

fn differs(solved: &Solved) -> bool {
    solved.expected.is_some_and(|expected| expected != f64::from(solved.score))
}

fn table(Solutions { positions, .. }: &Solutions) -> String {
    let mut table =
        Table::new(3, ["#", "to move", "move", "score", "file has", "empties", "nodes", "then"]);
    for solved in positions {
        let then = Vec::from_iter(solved.line.iter().skip(1).map(String::as_str));
        let expected = solved.expected.filter(|_| differs(solved));
        table.row([
            solved.number.to_string(),
            solved.side.clone().unwrap_or_else(|| "X".to_owned()),
            solved.best.clone().unwrap_or_else(|| "none".to_owned()),
            format!("{:+}", solved.score),
            expected.map(|score| format!("{score:+}")).unwrap_or_default(),
            solved.empties.to_string(),
            count(solved.nodes),
            then.join(" "),
        ]);
    }
    table.trimmed().text()
}

fn summary(Solutions { positions, nodes, left_out, .. }: &Solutions, seconds: f64) -> String {
    let (solved, nodes) = (plural(positions.len(), "position"), count(nodes));
    let mut text = format!("Solved {solved} in {seconds:.1} s, with {nodes} nodes. ");
    text += "Scores are final margins for the side to move.\n";

    let stated = positions.iter().filter(|solved| solved.expected.is_some()).count();
    if stated > 0 {
        let equal = count(stated - positions.iter().filter(|solved| differs(solved)).count());
        let stated = plural(stated, "score");
        text += &format!("Of {stated} in the file, {equal} came out the same.\n");
    }
    if *left_out > 0 {
        text += &format!("Left out {} with more empty squares.\n", count(left_out));
    }
    text
}
