//! A relay on loopback, which loses replies or gives its own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// What becomes of one request.
pub(crate) enum Fate {
    Passed,
    /// The server acts on it, and the connection ends with no reply.
    ReplyLost,
    /// The server acts on it, and the reply lacks its last byte.
    ReplyCut,
    /// The relay answers with this status and body.
    Answered(u16, String),
}

type Plan = Box<dyn FnMut(&str) -> Fate + Send>;

pub(crate) struct Line {
    pub(crate) endpoint: String,
    plan: Arc<Mutex<Plan>>,
}

impl Line {
    pub(crate) fn to(server: Option<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let plan: Arc<Mutex<Plan>> = Arc::new(Mutex::new(Box::new(|_| Fate::Passed)));
        let (endpoint, shared) = (
            format!("http://{}", listener.local_addr().unwrap()),
            plan.clone(),
        );
        thread::spawn(move || {
            for client in listener.incoming() {
                relay(client.unwrap(), server.as_deref(), &shared);
            }
        });
        Self { endpoint, plan }
    }

    /// `plan` is given the head of each request.
    pub(crate) fn follow(&self, plan: impl FnMut(&str) -> Fate + Send + 'static) {
        *self.plan.lock().unwrap() = Box::new(plan);
    }
}

/// The head and the body of a request or a reply. It does not wait for the connection to end,
/// because SeaweedFS sometimes leaves one open that it has said it will close.
fn receive(from: &TcpStream, has_body: bool) -> (String, Vec<u8>) {
    let (mut reader, mut head, mut body) = (BufReader::new(from), String::new(), Vec::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let fields = head.to_ascii_lowercase();
    let field = |name| {
        let value = fields.lines().find_map(|line| line.strip_prefix(name));
        value.filter(|_| has_body)
    };
    if let Some(length) = field("content-length: ") {
        body.resize(length.parse().unwrap(), 0);
        reader.read_exact(&mut body).unwrap();
    } else if field("transfer-encoding: chunked").is_some() {
        while !body.ends_with(b"\r\n0\r\n\r\n") && reader.read_until(b'\n', &mut body).unwrap() > 0
        {
        }
    }
    (head, body)
}

/// Each connection carries one request.
fn relay(mut client: TcpStream, server: Option<&str>, plan: &Mutex<Plan>) {
    let (head, body) = receive(&client, true);
    let pass = || {
        let mut server = TcpStream::connect(server.unwrap().trim_start_matches("http://")).unwrap();
        let head = head.replacen("\r\n", "\r\nconnection: close\r\n", 1);
        server
            .write_all(&[head.as_bytes(), &body].concat())
            .unwrap();
        let (head, body) = receive(&server, !head.starts_with("HEAD "));
        [head.into_bytes(), body].concat()
    };
    let fate = plan.lock().unwrap()(&head);
    let reply = match fate {
        Fate::Passed => pass(),
        Fate::ReplyLost => return drop(pass()),
        Fate::ReplyCut => pass().split_last().unwrap().1.to_vec(),
        Fate::Answered(status, body) => {
            let length = body.len();
            format!("HTTP/1.1 {status} No\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}").into()
        }
    };
    client.write_all(&reply).unwrap();
}
