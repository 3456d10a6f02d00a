//! A running `fliplab serve`, and requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use crate::folder::*;

pub(crate) const SECRET: &str = "a-secret-word";

/// It serves the folder `lab`, beside which lies a secret.
pub(crate) struct Server {
    pub(crate) folder: Folder,
    pub(crate) child: Child,
    pub(crate) host: String,
    /// The path of the address that it has printed.
    pub(crate) entry: String,
    /// The line of a request that lets it in.
    pub(crate) cookie: String,
}

impl Server {
    pub(crate) fn start(flags: &str) -> Self {
        let folder = Folder::new();
        folder.write("secret.csv", format!("{SECRET},b\n1,2\n"));
        let (child, host, entry) = Self::spawn(&folder, &format!("--port 0 {flags}"));
        let mut server = Self { folder, child, host, entry, cookie: String::new() };

        let (_, answer) = server.get(&server.entry);
        let cookie = answer.split("set-cookie: ").nth(1).unwrap().split(';').next().unwrap();
        server.cookie = format!("\r\nCookie: other=1; {cookie}");
        server
    }

    /// The process, its host, and the path that it has printed.
    pub(crate) fn spawn(folder: &Folder, flags: &str) -> (Child, String, String) {
        let mut command = folder.command(&format!("serve --dir lab {flags}"));
        command.env("HOME", folder.path("home")).env_remove("XDG_DATA_HOME");
        let mut child = command.spawn().unwrap();

        let mut address = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        let (host, path) = address.trim().strip_prefix("http://").unwrap().split_once('/').unwrap();
        (child, host.to_owned(), format!("/{path}"))
    }

    fn connect(&self, head: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let request = format!("{head}{}\r\nConnection: close\r\n\r\n{body}", self.cookie);
        // The server may answer and close before it has read all.
        let _ = stream.write_all(request.as_bytes());
        stream
    }

    /// The status of the answer, and all of its text.
    pub(crate) fn send(&self, head: &str, body: &str) -> (u16, String) {
        let mut answer = Vec::new();
        let _ = self.connect(head, body).read_to_end(&mut answer);
        let answer = String::from_utf8_lossy(&answer).into_owned();
        (answer[9..12].parse().unwrap(), answer)
    }

    pub(crate) fn get(&self, path: &str) -> (u16, String) {
        self.send(&format!("GET {path} HTTP/1.1\r\nHost: {}", self.host), "")
    }

    pub(crate) fn head_of_post(&self, path: &str, length: usize) -> String {
        let kind = "Content-Type: application/json";
        format!("POST {path} HTTP/1.1\r\nHost: {}\r\n{kind}\r\nContent-Length: {length}", self.host)
    }

    pub(crate) fn post(&self, path: &str, body: Value) -> (u16, String) {
        self.send(&self.head_of_post(path, body.to_string().len()), &body.to_string())
    }

    /// The JSON of a request that must succeed.
    pub(crate) fn ask(&self, path: &str, body: Value) -> Value {
        json_of(self.post(path, body))
    }

    /// In the middle of a game, without waiting for the answer.
    pub(crate) fn ask_for_a_move(&self, player: &str) -> TcpStream {
        let body = json!({ "player": player, "moves": &crate::engine::GAME[..48] }).to_string();
        self.connect(&self.head_of_post("/api/reply", body.len()), &body)
    }

    pub(crate) fn start_job(&self, config: &str) -> u16 {
        self.post("/api/job", json!({ "name": "job", "text": config })).0
    }

    /// The job's status, once it has ended.
    pub(crate) fn ended(&self) -> Value {
        loop {
            let status = json_of(self.get("/api/job"));
            if status["state"] != "running" {
                return status;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn json_of((status, answer): (u16, String)) -> Value {
    assert_eq!(status, 200, "{answer}");
    serde_json::from_str(answer.rsplit("\r\n").next().unwrap()).unwrap()
}
