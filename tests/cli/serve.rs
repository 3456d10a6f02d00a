//! The guards of `fliplab serve`, each against its own server. `tests/browser` drives the pages.

use std::time::Duration;

use serde_json::json;

use crate::folder::*;
use crate::server::{SECRET, Server};

const ENDLESS: &str = "games = { count = 100000, black = 'search:6' }";

#[test]
fn it_listens_on_loopback_only_and_says_if_its_port_is_taken() {
    let server = Server::start("");
    // The address that it prints is its socket's own.
    let port = server.host.strip_prefix("127.0.0.1:").unwrap();
    server.folder.fails(&format!("serve --port {port}"), &["cannot listen on 127.0.0.1", "--port"]);
}

#[test]
fn only_the_printed_address_lets_a_browser_in() {
    let mut server = Server::start("");
    let token = server.entry.strip_prefix("/?token=").unwrap().to_owned();
    let (status, answer) = server.get(&format!("/board?moves=f5&token={token}"));
    assert!(status == 307 && answer.contains("location: /board?moves=f5\r\n"), "{answer}");
    assert!(answer.contains("HttpOnly") && !server.get("/board").1.contains(&token));

    let wrong = "0".repeat(token.len());
    for cookie in [String::new(), server.cookie.replace(&token, &wrong)] {
        let own = std::mem::replace(&mut server.cookie, cookie);
        for path in
            ["/", "/board", "/api/job", "/assets/page.js", "/?token=", &format!("/?token={wrong}")]
        {
            assert_eq!(server.get(path).0, 403, "{path}");
        }
        assert_eq!(server.start_job(ENDLESS), 403);
        server.cookie = own;
    }
    assert_eq!(server.ended()["state"], "none");
}

#[test]
fn a_restart_locks_no_tab_out_and_the_secret_is_its_owners_alone() {
    let mut server = Server::start("");
    server.child.kill().and_then(|()| server.child.wait()).unwrap();
    let port = server.host.rsplit(':').next().unwrap();
    (server.child, ..) = Server::spawn(&server.folder, &format!("--port {port}"));
    assert_eq!(server.get("/").0, 200);

    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let secret = server.folder.find("home/**/fliplab/secret").remove(0);
        assert_eq!(secret.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
    assert_ne!(Server::start("").entry, server.entry);
}

#[test]
fn another_site_can_link_to_a_page_and_do_nothing_else() {
    let server = Server::start("");
    let status = |host: &str, more: &str| {
        server.send(&format!("GET / HTTP/1.1\r\nHost: {host}{more}"), "").0
    };
    let own = &server.host;

    for host in
        ["example.com", "localhost.example.com", "127.0.0.1.example.com:80", "localhost:1@a", ""]
    {
        assert_eq!(status(host, ""), 403, "{host}");
    }
    for origin in ["http://example.com", "null", "http://127.0.0.1:1", &format!("https://{own}")] {
        assert_eq!(status(own, &format!("\r\nOrigin: {origin}")), 403, "{origin}");
    }
    let from_afar = |mode| format!("\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Mode: {mode}");
    assert_eq!(
        [status(own, &from_afar("no-cors")), status(own, &from_afar("navigate"))],
        [403, 200]
    );
    assert_eq!(
        [status(own, &format!("\r\nOrigin: http://{own}")), status("localhost:9", "")],
        [200, 200]
    );

    let job = json!({ "name": "job", "text": ENDLESS }).to_string();
    let head = server.head_of_post("/api/job", job.len()) + "\r\nOrigin: http://example.com";
    assert_eq!(server.send(&head, &job).0, 403);
    assert_eq!(server.ended()["state"], "none");
    assert!(server.get("/").1.contains("default-src 'self'; base-uri 'none'"));
}

#[test]
fn no_address_serves_a_file_outside_the_folder() {
    let server = Server::start("");
    let folder = &server.folder;
    let outside = folder
        .json(&format!("run {SMALL} --models tree --set games.count=20 --set about={SECRET}"));
    let outside = folder.path(word(&outside["report"]));

    folder.copy(&outside, "lab/reports/own").write("lab/notes.txt", SECRET);
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, folder.path("lab/reports/linked")).unwrap();
    assert!(server.get("/download?run=own&file=config.toml").1.contains(SECRET));
    std::fs::remove_dir_all(folder.path("lab/reports/own")).unwrap();

    let relative = format!("../../reports/{}", outside.file_name().unwrap().display());
    let mut paths = Vec::from(
        ["/", "/../secret.csv", "/assets/..%2F..%2Fsecret.csv", "/notes.txt"].map(String::from),
    );
    for run in ["linked", &relative, outside.to_str().unwrap(), "..", ""] {
        let pages =
            ["/run?", "/compare?", "/runs.csv?", "/api/config?", "/download?file=results.json&"];
        paths.extend(pages.map(|page| format!("{page}run={run}")));
        paths.push(format!("/download?run={run}&file=../../../secret.csv"));
    }
    for path in paths {
        let (status, answer) = server.get(&path);
        assert!((status >= 400 || path == "/") && !answer.contains(SECRET), "{path}: {answer}");
    }
}

#[test]
fn no_config_player_or_book_names_a_file_outside_the_folder() {
    let server = Server::start("");
    let folder = &server.folder;
    folder.write("weights", "1 ".repeat(64)).write("lab/games/own.txt", "f5d6\n");
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("secret.csv"), folder.path("lab/games/link.txt"))
        .unwrap();
    let check = |config: &str| server.post("/api/check", json!({ "name": "c", "text": config })).1;
    let is_refused = |answer: &str| answer.contains("leads outside") && !answer.contains(SECRET);

    // On Windows, only an administrator can make a link.
    let by_link = ["games/link.txt", "games", "g*/*.txt"].into_iter().filter(|_| cfg!(unix));
    for file in ["../secret.csv", "../absent", "*/../../*"].into_iter().chain(by_link) {
        assert!(is_refused(&check(&format!("games.files = ['{file}']"))), "{file}");
    }
    let table = format!("table.file = {:?}\nrows.label = 'b'", folder.path("secret.csv"));
    assert!(is_refused(&check(&table)) && is_refused(&check("games.black = 'weights:../weights'")));
    assert!(check("games.files = ['games/own.txt']").contains("\"fits\""));

    for player in ["weights:../weights", "../secret.csv", "search:1,eval=model:../secret.csv"] {
        assert!(is_refused(&server.post("/api/reply", json!({ "player": player })).1), "{player}");
    }
    let game = json!({ "moves": "e6f4e3f6g5d6e7f5c5", "player": "random", "book": "../book.txt" });
    assert!(is_refused(&server.post("/api/learn", game.clone()).1));
    assert!(is_refused(&server.post("/api/reply", game).1) && !folder.path("book.txt").exists());

    // Nor does a model of the folder lead out by way of the player that it falls back on.
    folder.write("c.toml", "games.count = 20\nmodels.trie.fallback = 'weights:weights'");
    let model = &folder.run("c.toml --dir lab")[1]["model_file"];
    assert!(is_refused(&server.post("/api/reply", json!({ "player": model })).1));
}

#[test]
fn a_run_is_confirmed_only_on_files_of_the_folder() {
    let server = Server::start("");
    server.folder.write("c.toml", "games.count = 20").text("match random random --save out.txt");
    server.folder.write("lab/in.txt", server.folder.read("out.txt"));
    let report = server.folder.json("run c.toml --dir lab")["report"].clone();

    let confirm = |file: &str| {
        let run = word(&report).strip_prefix("reports").map(|name| &name[1..]);
        server.ask("/api/confirm", json!({ "run": run, "file": file }));
        server.ended()
    };
    for (file, why) in
        [("../out.txt", "leads outside"), ("*/../../*", "leads outside"), ("-", "no file")]
    {
        assert!(word(&confirm(file)["failure"]["message"]).contains(why), "{file}");
    }
    assert!(word(&confirm("in.txt")["answer"]).starts_with("On these files"));
}

#[test]
fn a_model_that_needs_a_script_is_not_offered_on_the_board() {
    let server = Server::start("");
    let config = "games.count = 50
        rows.label = 'move'
        models.logistic = {}
        variants = { own.rows.features = ['mine'], known.rows.features = ['flips'] }";
    let lab = fliplab::Lab::new().in_dir(server.folder.path("lab"));
    let mine = fliplab::Feature::of_position("mine", "", |at| at.own().count_ones().into());
    let lab = lab.with_feature(mine);
    lab.run(&fliplab::Request::from_toml("c", config)).unwrap();

    let offer = server.ask("/api/players", json!({}));
    let labels = items(&offer["runs"][0]["models"]).iter().map(|model| word(&model["label"]));
    assert_eq!(Vec::from_iter(labels), ["logistic, known"]);
}

#[test]
fn a_program_is_started_only_with_leave() {
    for (flags, is_started) in [("", false), ("--allow-exec", true)] {
        let server = Server::start(flags);
        let mkdir = if cfg!(unix) { "gtp:mkdir" } else { "gtp:cmd /c mkdir" };
        let (_, answer) =
            server.post("/api/reply", json!({ "player": format!("{mkdir} by-board") }));
        server.start_job(&format!("games.black = '{mkdir} by-config'"));

        assert_eq!(server.ended()["state"], "failed");
        assert_eq!(answer.contains("--allow-exec"), !is_started, "{answer}");
        assert_eq!(server.folder.find("lab/by-*").len(), 2 * usize::from(is_started));
    }
}

#[test]
fn a_large_request_is_refused_whether_or_not_it_states_its_size() {
    let server = Server::start("");
    let stated = server.send(&server.head_of_post("/api/check", 1 << 40), "");

    let head =
        format!("POST /api/games HTTP/1.1\r\nHost: {}\r\nTransfer-Encoding: chunked", server.host);
    let size = (2 << 20) + 1;
    let chunked = server.send(&head, &format!("{size:x}\r\n{}\r\n0\r\n\r\n", " ".repeat(size)));
    for (status, answer) in [stated, chunked] {
        assert!(status == 413 && answer.contains("limit of 2 MiB"), "{answer}");
    }
}

#[test]
fn one_job_runs_at_a_time_and_none_stops_the_server() {
    let server = Server::start("");
    assert_eq!([server.start_job(ENDLESS), server.start_job(ENDLESS)], [200, 429]);
    assert_eq!(server.post("/api/reply", json!({ "player": "search:2" })).0, 200);
    server.post("/api/job/cancel", json!({}));
    assert_eq!(server.ended()["state"], "cancelled");

    server.start_job("games.count = 20\nrows.features = ['none']");
    assert_eq!(server.ended()["failure"]["place"], json!([2, 18]));
    server.start_job("games.count = 20");
    let run = server.ended()["run"].clone();
    assert_eq!(server.get(&format!("/run?run={}", word(&run))).0, 200);
}

#[test]
#[cfg_attr(not(unix), ignore = "its engine is a Unix shell script")]
fn only_four_players_think_at_once_and_an_engine_ends_when_its_tab_closes() {
    let server = Server::start("--allow-exec");
    let think = |nth| {
        // It reads commands and never answers.
        let command = format!("sh -c 'exec 3>&1; cat > thinking-{nth}'");
        let tab = server.ask_for_a_move(&format!(
            "{{ kind = 'gtp', command = \"{command}\", timeout = 9999 }}"
        ));
        while server.folder.find("lab/thinking-*").len() < nth {
            std::thread::sleep(Duration::from_millis(5));
        }
        tab
    };
    let tabs = [1, 2, 3, 4].map(think);
    assert_eq!(server.post("/api/reply", json!({ "player": "random" })).0, 429);
    assert_eq!(server.post("/api/line", json!({ "moves": "f5" })).0, 200);

    drop(tabs);
    assert_eq!(server.post("/api/reply", json!({ "player": "random" })).0, 200);
}

#[test]
fn abandoned_searches_give_up_their_turns() {
    let server = Server::start("");
    let tabs = ["search:12"; 4].map(|player| server.ask_for_a_move(player));
    assert!((0..1000).any(|_| server.post("/api/reply", json!({ "player": "random" })).0 == 429));

    drop(tabs);
    assert_eq!(server.post("/api/reply", json!({ "player": "search:2" })).0, 200);
}
