//! Times fliplab beside its peers, in turns, and prints the ratios: `cargo bench [-- SECTION]`.
//! It needs a C compiler and Python 3, and Linux for the memory figures.

use std::collections::HashMap;
use std::env::current_exe;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fliplab_core::arena::SelfPlay;
use fliplab_core::player::SimplePlayer;
use fliplab_core::rng::Rng;
use fliplab_core::{Line, Progress, Rules};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const STUDY: &str = "flip-study --only turn-and-discs --set play=false --set ceiling=false";

fn main() -> Result<()> {
    let wanted = std::env::args().nth(1).filter(|word| word != "--bench");
    if let Some(top) = wanted.as_deref().and_then(|word| word.strip_prefix("--play=")) {
        let games = std::env::args().nth(2).map_or(Ok(65_536), |games| games.parse())?;
        return play(top.parse().ok(), games);
    }

    let sections = [
        ("kernel", kernel as fn() -> _),
        ("python", package),
        ("search", search),
        ("solve", solve),
        ("generate", generate),
        ("study", study),
        ("tuning", tuning),
        ("dense", dense),
        ("positions", positions),
        ("table", table),
        ("threads", threads),
        ("scale", scale),
    ];

    let chosen = sections
        .into_iter()
        .filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name));
    chosen.into_iter().try_for_each(|(_, section)| section())
}

/// One core's self-play, in a process of its own so that the environment can force the path.
/// Each of its four parts has so many `games`.
fn play(top: Option<usize>, games: usize) -> Result<()> {
    const PARTS: usize = 4;
    let player = top.map_or(SimplePlayer::Random, SimplePlayer::Top);
    let self_play = SelfPlay {
        simple_players: Some([player; 2]),
        ..SelfPlay::of(Arc::new(player), Rules::Othello, 1)
    };

    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let started = Instant::now();
    pool.install(|| {
        (0..PARTS).try_for_each(|part| self_play.part(part, games, &Progress::default()).map(drop))
    })?;

    println!("{}", (PARTS * games) as f64 / started.elapsed().as_secs_f64());
    Ok(())
}

fn kernel() -> Result<()> {
    let target = Path::new(SCRATCH).join("peer");
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--quiet", "--examples"]);
    build.current_dir(format!("{SOURCES}/peer"));
    measure(build.env("RUSTFLAGS", "-C target-cpu=native").env("CARGO_TARGET_DIR", &target))?;

    for (path, player) in ["avx512", "avx2", "neon", "portable"]
        .into_iter()
        .flat_map(|path| [(path, "random"), (path, "3")])
    {
        let mut ours = Command::new(current_exe()?);
        ours.arg(format!("--play={player}")).env("FLIPLAB_KERNEL", path);
        let mut peer = Command::new(target.join("release/examples/peer"));
        match in_turns(5, || Ok([figure(&mut ours)?, figure(&mut peer)?])) {
            Ok([ours, peer]) => {
                let player = player.replace('3', "top3");
                println!(
                    "{player}, {path}: {:.1}x the crate othello ({ours:.0} and {peer:.0} games \
                     a second)",
                    ours / peer
                );
            }
            Err(_) => println!("{path}: not on this processor"),
        }
    }
    Ok(())
}

/// The Python package: its self-play on one core, and a match of an estimator.
fn package() -> Result<()> {
    measure(python()?.args(["-m", "pip", "install", "open_spiel", env!("CARGO_MANIFEST_DIR")]))?;
    let script = |path: &str, argument: &str| {
        let mut command = python()?;
        command.arg(format!("{SOURCES}/{path}")).arg(argument).current_dir(SCRATCH);
        Ok::<_, Box<dyn Error>>(command)
    };

    let (mut ours, mut kernel) = (script("package.py", "selfplay")?, Command::new(current_exe()?));
    kernel.arg("--play=random");
    let spiel = script("baseline/spiel.py", "5000")?;
    for (name, mut peer) in [("the kernel", kernel), ("OpenSpiel", spiel)] {
        let [ours, peer] = in_turns(5, || Ok([figure(&mut ours)?, figure(&mut peer)?]))?;
        println!("selfplay: {:.2}x {name} ({ours:.0} and {peer:.0} games a second)", ours / peer);
    }

    for label in ["rank", "outcome", "move"] {
        let seconds = figure(&mut script("package.py", label)?)?;
        println!("2000 games of boosted trees that predict `{label}`: {seconds:.1} s");
    }
    Ok(())
}

/// Tree search without a network, on one core. Each peer plays as many games as suit it best.
fn search() -> Result<()> {
    const SIMULATIONS: usize = 64;
    measure(python()?.args(["-m", "pip", "install", "open_spiel", "pgx", "mctx"]))?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;

    for (name, peer, games) in [("pgx with mctx", "pgx", 128), ("OpenSpiel", "spiel", 10)] {
        let mut script = python()?;
        script.arg(format!("{SOURCES}/baseline/search.py")).arg(peer);
        script.args([games, SIMULATIONS].map(|number| number.to_string()));
        let [ours, peer] =
            in_turns(3, || Ok([pool.install(|| simulations(SIMULATIONS))?, figure(&mut script)?]))?;
        println!(
            "search: {:.0}x {name} ({ours:.0} and {peer:.0} simulations a second)",
            ours / peer
        );
    }
    Ok(())
}

/// The simulations a second of `mcts:N` in 512 games. Like the peers it stops after 50 moves,
/// before it could solve a position and so save simulations.
fn simulations(each: usize) -> fliplab_core::Result<f64> {
    let (rules, name) = (Rules::Othello, format!("mcts:{each},temperature=1"));
    let player = fliplab_core::player(rules, &name, &Progress::default())?;
    let (mut lines, mut rng) = (vec![Line::new(rules); 512], Rng::new(1, 0));

    let (started, mut searches) = (Instant::now(), 0);
    for _ in 0..50 {
        lines.retain(|line| !line.position().is_over());
        let choices = player.choose_all(&Vec::from_iter(lines.iter().map(Line::history)))?;
        searches += choices.len();
        lines.iter_mut().zip(choices).for_each(|(line, choice)| line.push(choice.pick(rng.draw())));
    }
    Ok((searches * each) as f64 / started.elapsed().as_secs_f64())
}

/// Endgames of 20 empty squares, on one thread. `FLIPLAB_ZEBRA` names Zebra's `scrzebra`.
fn solve() -> Result<()> {
    let folder = tempfile::tempdir_in(SCRATCH)?;
    let (boards, solved) = (folder.path().join("boards.txt"), folder.path().join("solved.txt"));
    std::fs::write(&boards, endgames(folder.path())?)?;

    let mut ours = program("solve boards.txt --threads 1", &folder);
    let answer = program("solve boards.txt --json", &folder).output()?.stdout;
    let nodes = serde_json::from_slice::<serde_json::Value>(&answer)?["nodes"].as_f64();
    let millions = nodes.ok_or("no count of nodes")? / 1e6;

    let [peer, ours] = match std::env::var_os("FLIPLAB_ZEBRA").map(PathBuf::from) {
        None => [f64::NAN, measure(&mut ours)?.0],
        Some(zebra) => {
            let mut peer = Command::new(&zebra);
            peer.args("-b 0 -n 1 -line 1 -script".split(' ')).args([&boards, &solved]);
            peer.current_dir(zebra.parent().ok_or("FLIPLAB_ZEBRA names no file")?);
            in_turns(3, || Ok([measure(&mut peer)?.0, measure(&mut ours)?.0]))?
        }
    };

    println!("solve: {ours:.1} s, {millions:.0}M nodes, {:.1}M a second", millions / ours);
    if peer.is_finite() {
        println!("solve: {:.2}x Zebra ({peer:.1} s)", peer / ours);
    }
    Ok(())
}

/// A board and a side on each line: the 196 of tournaments if `FLIPLAB_TEST_DATA` has them, or
/// else as many of self-play.
fn endgames(scratch: &Path) -> Result<String> {
    if let Some(data) = std::env::var_os("FLIPLAB_TEST_DATA").map(PathBuf::from) {
        let text = std::fs::read_to_string(data.join("endgame/wthor-2023-20-empties.obf"))?;
        return Ok(text
            .lines()
            .filter_map(|line| Some(line.get(..66)?.to_owned() + "\n"))
            .collect());
    }

    let config = "games = { black = 'engine:2', white = 'engine:2', random_plies = 6, count = 196 }
                  rows = { label = 'margin', where = 'empties == 20' }";
    std::fs::write(scratch.join("games.toml"), config)?;
    measure(&mut program("rows games.toml --to rows.csv", scratch))?;

    let mut rows = csv::Reader::from_path(scratch.join("rows.csv"))?;
    rows.deserialize::<HashMap<String, String>>()
        .map(|row| Ok(format!("{} X\n", row?["board"])))
        .collect()
}

fn generate() -> Result<()> {
    // The C program's time is in proportion to its games, so a fiftieth of them is enough.
    let mut peer = Command::new(c_baseline()?);
    peer.args(["3", "sorted", "20000", "1"]);
    let ours = format!("generate {STUDY} --set games.count=1000000 --threads 1");
    let [peer, ours] = in_turns(3, || Ok([50.0 * measure(&mut peer)?.0, fliplab(&ours)?.0]))?;

    println!(
        "1,000,000 kept games to Parquet, one core: {:.0}x plain C ({ours:.1} s and {peer:.0} s)",
        peer / ours
    );
    Ok(())
}

fn study() -> Result<()> {
    let mut peer = python()?;
    peer.arg(format!("{SOURCES}/baseline/study.py")).arg(c_baseline()?).args(["sorted", "1"]);
    let ours = "run flip-study --models logistic,tree,knn --set play=false --set split.by=row \
        --set ceiling=false";
    let [peer, ours] = in_turns(5, || Ok([measure(&mut peer)?.0, fliplab(ours)?.0]))?;

    println!(
        "eight experiments, three models: {:.1}x scikit-learn ({ours:.2} s and {peer:.2} s)",
        peer / ours
    );
    Ok(())
}

/// The same grid on the same rows, as a table with three folds by game.
fn tuning() -> Result<()> {
    let folder = tempfile::tempdir_in(SCRATCH)?;
    measure(&mut program(&format!("generate {STUDY} --csv"), &folder))?;
    let pattern = folder.path().join("datasets/*/rows-*/rows.csv");
    let rows = glob::glob(&pattern.to_string_lossy())?.next().ok_or("no rows.csv")??;

    let config = format!(
        "table = {{ file = {rows:?}, group = 'game' }}
         rows = {{ label = 'rank', features = ['turn', 'own_discs', 'opp_discs'] }}
         split.test = 0
         [models.tree]
         criterion = 'entropy'
         tune.max_depth = [1, 2, 4, 6, 8, 12, 16]
         tune.min_samples_leaf = [1, 10, 50, 200, 1000]"
    );
    std::fs::write(folder.path().join("tuning.toml"), config)?;

    let (mut peer, mut ours) = (python()?, program("run tuning.toml --force", &folder));
    peer.arg(format!("{SOURCES}/baseline/tuning.py")).arg(rows);
    let [peer, ours] = in_turns(5, || Ok([figure(&mut peer)?, measure(&mut ours)?.0]))?;
    println!(
        "35 trees on three folds: {:.1}x GridSearchCV ({ours:.2} s and {peer:.2} s)",
        peer / ours
    );
    Ok(())
}

/// Whole runs on `squares`, whose rows all differ, beside the fit and the predictions alone.
fn dense() -> Result<()> {
    for (model, games) in [("knn", 300), ("knn", 1000), ("tree", 10_000), ("forest", 1000)] {
        let folder = tempfile::tempdir_in(SCRATCH)?;
        std::fs::write(folder.path().join("dense.toml"), on_squares(model, games))?;
        measure(&mut program("rows dense.toml --to rows.parquet", &folder))?;

        let (mut peer, mut ours) =
            (python()?, program("run dense.toml --force --threads 1", &folder));
        peer.arg(format!("{SOURCES}/baseline/dense.py"))
            .arg(folder.path().join("rows.parquet"))
            .arg(model);
        peer.envs(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"].map(|name| (name, "1")));

        let [peer, ours] = in_turns(3, || Ok([figure(&mut peer)?, measure(&mut ours)?.0]))?;
        println!(
            "{model} on {games} games: {:.1}x scikit-learn ({ours:.2} s and {peer:.2} s)",
            peer / ours
        );
    }

    let config = Path::new(SCRATCH).join("logistic.toml");
    std::fs::write(config, on_squares("logistic", 10_000))?;
    let (seconds, megabytes) = measure(&mut program("run logistic.toml --force", SCRATCH))?;
    println!("logistic on 10000 games: {seconds:.1} s, {megabytes:.0} MB");
    Ok(())
}

fn on_squares(model: &str, games: usize) -> String {
    format!(
        "games.count = {games}
         rows = {{ label = 'outcome', features = ['squares'] }}
         models.{model} = {{}}"
    )
}

/// A million positions of self-play, each with its game's margin.
fn positions() -> Result<()> {
    let folder = tempfile::tempdir_in(SCRATCH)?;
    std::fs::write(folder.path().join("games.toml"), "games.count = 17000\nrows.label = 'margin'")?;
    measure(&mut program("rows games.toml --to rows.csv", &folder))?;

    let (mut rows, mut lines) =
        (csv::Reader::from_path(folder.path().join("rows.csv"))?, String::new());
    for row in rows.deserialize::<HashMap<String, String>>().take(1_000_000) {
        let row = row?;
        lines += &format!("{} {}\n", row["board"], row["margin"]);
    }
    std::fs::write(folder.path().join("million.txt"), lines)?;

    let config = "positions.files = ['million.txt']\nrows.features = ['patterns']\nmodels.sgd = {}";
    std::fs::write(folder.path().join("positions.toml"), config)?;
    let (seconds, megabytes) = measure(&mut program("run positions.toml --threads 2", &folder))?;
    println!("sgd on the patterns of 1000000 positions: {seconds:.1} s, {megabytes:.0} MB");
    Ok(())
}

fn table() -> Result<()> {
    let line = |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..800).map(cell)).join(",") + "\n";
    let rows: String = (0..100).map(|row| line(&|at| (row * (at + 1) % 7).to_string())).collect();
    let table = Path::new(SCRATCH).join("wide.csv");
    std::fs::write(&table, line(&|at| format!("c{at}")) + &rows)?;

    let features = Vec::from_iter((1..800).map(|at| format!("c{at}")));
    let config = table.with_extension("toml");
    let rows = format!("rows = {{ label = 'c0', features = {features:?} }}");
    std::fs::write(&config, format!("table.file = 'wide.csv'\n{rows}"))?;

    let mut peer = python()?;
    peer.args(["-c", "import polars, sys; polars.read_csv(sys.argv[1])"]).arg(&table);
    let mut ours = program("run wide.toml --force", SCRATCH);

    let [peer, ours] = in_turns(5, || Ok([measure(&mut peer)?.0, measure(&mut ours)?.0]))?;
    println!(
        "100 rows of 800 columns: {:.1}x Python's polars ({ours:.2} s and {peer:.2} s)",
        peer / ours
    );
    Ok(())
}

fn threads() -> Result<()> {
    let time = |threads| {
        fliplab(&format!("generate {STUDY} --set games.count=1000000 --threads {threads}"))
    };
    let [one, two] = in_turns(5, || Ok([time(1)?.0, time(2)?.0]))?;
    println!("generate on two threads: {:.2}x one ({two:.2} s and {one:.2} s)", one / two);
    Ok(())
}

fn scale() -> Result<()> {
    for (command, games) in [
        ("generate", 1_000_000),
        ("generate", 10_000_000),
        ("run --models logistic,tree,knn", 1_000_000),
    ] {
        let (seconds, megabytes) =
            fliplab(&format!("{command} {STUDY} --set games.count={games} --threads 2"))?;
        println!("{command}, {games} games: {seconds:.1} s, {megabytes:.0} MB");
    }
    Ok(())
}

/// Of several pairs of figures, the one whose ratio is the median.
fn in_turns(turns: usize, mut pair: impl FnMut() -> Result<[f64; 2]>) -> Result<[f64; 2]> {
    let mut pairs: Vec<[f64; 2]> = (0..turns).map(|_| pair()).collect::<Result<_>>()?;
    pairs.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    Ok(pairs[turns / 2])
}

/// An interpreter that has the peers' packages.
fn python() -> Result<Command> {
    let folder = Path::new(SCRATCH).join("venv");
    measure(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;

    let requirements = format!("{SOURCES}/baseline/requirements.txt");
    let python = folder.join("bin/python");
    measure(Command::new(&python).args(["-m", "pip", "install", "-r", &requirements]))?;
    Ok(Command::new(python))
}

fn c_baseline() -> Result<PathBuf> {
    let program = Path::new(SCRATCH).join("selfplay");
    measure(
        Command::new("cc")
            .args(["-O2", &format!("{SOURCES}/baseline/selfplay.c"), "-o"])
            .arg(&program),
    )?;
    Ok(program)
}

/// Runs fliplab in an empty folder.
fn fliplab(arguments: &str) -> Result<(f64, f64)> {
    let folder = tempfile::tempdir_in(SCRATCH)?;
    measure(&mut program(arguments, &folder))
}

fn program(arguments: &str, folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fliplab"));
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

/// The number that a program prints.
fn figure(command: &mut Command) -> Result<f64> {
    Ok(String::from_utf8(command.output()?.stdout)?.trim().parse()?)
}

/// A program's wall time in seconds, and its peak resident memory in megabytes.
fn measure(command: &mut Command) -> Result<(f64, f64)> {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let status_file = format!("/proc/{}/status", child.id());
    let watcher = std::thread::spawn(move || {
        let peak = || {
            std::thread::sleep(Duration::from_millis(20));
            let status = std::fs::read_to_string(&status_file).ok()?;
            status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<f64>().ok()
        };
        std::iter::from_fn(peak).last().unwrap_or(f64::NAN) * 1024.0 / 1e6
    });

    let (status, seconds) = (child.wait()?, started.elapsed().as_secs_f64());
    if !status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok((seconds, watcher.join().unwrap_or(f64::NAN)))
}
