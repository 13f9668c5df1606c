//! When a connection is kept, and when it is closed.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use uaix_http::Limits;

use crate::rig::*;

/// It waits for less than the service does before it closes any idle connection.
fn connect(rig: &Rig, sent: &str) -> TcpStream {
    let mut stream = TcpStream::connect(rig.address).unwrap();
    stream
        .set_read_timeout(Some(Duration::from_secs(20)))
        .unwrap();
    stream.write_all(sent.as_bytes()).unwrap();
    stream
}

/// The head of the next answer, in lower case. Its body is read too.
fn answer(stream: &TcpStream) -> String {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        assert_ne!(reader.read_line(&mut head).unwrap(), 0, "it has closed");
    }
    head.make_ascii_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.unwrap().parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    head
}

fn post(path: &str, token: &str, rest: &str) -> String {
    format!("POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n{rest}")
}

const HEALTH: &str = "GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n";
const NOTE: &str = "/api/v1/matm/notes";

#[test]
fn an_answer_that_comes_before_the_body_says_that_the_connection_closes() {
    let rig = Rig::limited(Limits::default().body_bytes(100));
    let refuses =
        |rig: &Rig, path, token: &str, rest| answer(&connect(rig, &post(path, token, rest)));
    let (unsent, admin) = ("Content-Length: 50\r\n\r\n", &*rig.admin);
    let issued = rig.ada.issue_token(uaix_core::Grant::admin()).unwrap();
    rig.ada.revoke_token(issued.credential.id).unwrap();
    let revoked = issued.token.expose_secret();
    for (path, token, rest, status) in [
        (NOTE, "unknown", unsent, "401"),
        (NOTE, &revoked, unsent, "401"),
        (NOTE, "unknown", "Transfer-Encoding: chunked\r\n\r\n", "401"),
        ("/api/v1/packages/import", admin, unsent, "400"),
        ("/absent", admin, unsent, "404"),
        ("/healthz", admin, unsent, "405"),
        (NOTE, admin, "Content-Length: 101\r\n\r\n", "413"),
    ] {
        let head = refuses(&rig, path, token, rest);
        assert!(
            head[9..].starts_with(status) && head.contains("connection: close"),
            "{head}"
        );
    }

    let slow = Rig::limited(Limits::default().rate(1.try_into().unwrap()));
    let mut heads = (0..50).map(|_| refuses(&slow, "/api/v1/packages/import", &slow.admin, unsent));
    let head = heads.find(|head| head[9..].starts_with("429")).unwrap();
    assert!(head.contains("connection: close"), "{head}");
}

#[test]
fn a_connection_outlives_each_request_that_was_read_whole() {
    let rig = Rig::new();
    let mut stream = connect(&rig, "");
    for (token, rest, status) in [
        (
            &*rig.admin,
            "Content-Length: 14\r\n\r\n{\"text\":\"oil\"}",
            "200",
        ),
        (
            &rig.admin,
            "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
            "422",
        ),
        ("unknown", "\r\n", "401"),
        ("unknown", "Content-Length: 0\r\n\r\n", "401"),
    ] {
        stream
            .write_all(post(NOTE, token, rest).as_bytes())
            .unwrap();
        let head = answer(&stream);
        assert!(
            head[9..].starts_with(status) && !head.contains("connection:"),
            "{head}"
        );
    }
}

/// Two requests at once leave room for 32 connections.
#[test]
fn idle_connections_make_way_for_new_ones_and_busy_ones_do_not() {
    for sent in ["", "GET /heal", HEALTH] {
        let rig = Rig::limited(Limits::default().concurrency(2.try_into().unwrap()));
        rig.ada
            .put(".uai/chart.png", vec![0; 16 << 20], None)
            .unwrap();
        let read = post("/api/v1/records/.uai/chart.png", &rig.admin, "\r\n");
        let downloading = connect(&rig, &read.replacen("POST", "GET", 1));
        downloading.peek(&mut [0]).unwrap();
        let half = "Content-Length: 14\r\n\r\n{\"text\":";
        let mut uploading = connect(&rig, &post(NOTE, &rig.admin, half));
        let idle: Vec<_> = (0..70).map(|_| connect(&rig, sent)).collect();

        assert!(answer(&connect(&rig, HEALTH))[9..].starts_with("200"));
        let is_open = |mut stream: &TcpStream| {
            stream.set_nonblocking(true).unwrap();
            let rest = stream.read_to_end(&mut Vec::new());
            rest.is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock)
        };
        let open = idle.iter().filter(|stream| is_open(stream)).count();
        assert!(open < 32, "{open} are open after {sent:?}");

        uploading.write_all(b"\"oil\"}").unwrap();
        assert!(answer(&uploading)[9..].starts_with("200"));
        assert!(answer(&downloading)[9..].starts_with("200"));
    }
}
