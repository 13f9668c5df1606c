//! `serve`, `master` and `token`.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::scene::*;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn secret_in(scene: &Scene, file: &str) -> String {
    assert_eq!(
        scene.path(file).metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    string(&serde_json::from_slice::<Value>(&scene.read(file)).unwrap()["token"])
}

#[test]
fn it_honours_masters_and_tokens_logs_no_secret_and_stops_on_a_signal() {
    let scene = Scene::new().with_mara();
    let package = string(&scene.ok("boot -p mara")["package_id"]);
    scene.ok("master -o master.json");
    let issued = scene.ok("token issue -p mara -o token.json");
    let (master, token) = (
        secret_in(&scene, "master.json"),
        secret_in(&scene, "token.json"),
    );
    assert_lacks(&issued, &token);

    let mut command =
        scene.command("serve --listen 127.0.0.1:0 --master master.json --log debug --json");
    let log = std::fs::File::create(scene.path("log")).unwrap();
    let mut server = Server(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
    let line = BufReader::new(server.0.stdout.take().unwrap())
        .lines()
        .next();
    let url = string(&serde_json::from_str::<Value>(&line.unwrap().unwrap()).unwrap()["url"]);
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None);
    let agent = config.build().new_agent();
    let start = |query: &str| {
        let request = agent.get(format!("{url}/api/v1/packages/{package}/startup{query}"));
        request
            .header("Authorization", format!("Bearer {token}"))
            .call()
            .unwrap()
    };

    let mut answer = start("");
    let served: Value = serde_json::from_slice(&answer.body_mut().read_to_vec().unwrap()).unwrap();
    for (field, value) in scene.ok("boot -p mara").as_object().unwrap() {
        assert_eq!(&served[field], value, "{field}");
    }
    let bootstrap = agent
        .post(format!("{url}/api/v2/agent/bootstrap"))
        .header("Idempotency-Key", "1");
    let bootstrap = bootstrap.header("Authorization", format!("Bearer {master}"));
    assert_eq!(
        bootstrap
            .send(r#"{"agent_identity_binding": "ada"}"#)
            .unwrap()
            .status(),
        200
    );
    assert_eq!(start(&format!("?access_token={token}")).status(), 422);

    assert_lacks(
        scene.fails(&format!("token revoke -p mara {token}"), 2, "usage"),
        &token,
    );
    scene.ok(&format!(
        "token revoke -p mara {}",
        string(&issued["credential"]["id"])
    ));
    assert_eq!(start("").status(), 401);

    kill_process(Pid::from_child(&server.0), Signal::TERM).unwrap();
    assert!(server.0.wait().unwrap().success());
    let log = String::from_utf8(scene.read("log")).unwrap();
    assert_has(&log, answer.headers()["x-request-id"].to_str().unwrap());
    assert_lacks(&log, &token[8..72]);
    assert_lacks(&log, &master[8..72]);
}

#[test]
fn no_secret_is_overwritten_and_a_token_that_cannot_be_saved_is_revoked() {
    let scene = Scene::new().with_mara();
    scene.ok("master -o secret");
    scene.fails("master -o secret", 1, "already_exists");
    scene.fails("token issue -p mara -o secret", 1, "already_exists");
    let issued = scene.ok("token issue -p mara --scope package:read --clearance public");
    let listed = scene.ok("token list -p mara");
    assert_eq!(
        listed["credentials"],
        serde_json::json!([issued["credential"]])
    );
    assert_eq!(issued["credential"]["grant"]["clearance"], "Public");
}

#[test]
fn a_bad_master_file_is_named_and_not_quoted_and_no_store_is_made() {
    let scene = Scene::new();
    scene.ok("master -o good");
    let (secret, good) = (
        secret_in(&scene, "good"),
        String::from_utf8(scene.read("good")).unwrap(),
    );
    for (text, code) in [
        (format!("{secret:?}"), "invalid_json"),
        (good.replace("uaix_m1", "uaix_t1"), "invalid_field"),
        (good.replace("local", "other"), "invalid_field"),
        (good.replace(": 1", ": 2"), "newer_format"),
    ] {
        scene.write("bad", text);
        let error = scene.fails("serve --listen 127.0.0.1:0 --master bad", 1, code);
        assert_has(&error, "bad: ");
        assert_lacks(&error, &secret[8..72]);
    }
    assert!(!scene.path("uaix.db").exists());
}
