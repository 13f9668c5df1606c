//! Every route against every kind of caller.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use uaix_core::{Binding, Grant, PackageId, PutOptions, Scope, SystemEnvironment};

use crate::rig::*;
use crate::schema::departure;

/// Each route that has data, and the scopes that it takes.
const TABLE: [(&str, &str); 49] = [
    ("POST /api/v1/packages/bootstrap", "package:create"),
    ("POST /api/v2/agent/bootstrap", "package:create"),
    ("GET /api/v1/packages/{id}", "package:read"),
    ("POST /api/v1/packages/{id}/fork", "package:fork"),
    ("GET /api/v1/packages/{id}/startup", "package:read"),
    ("GET /api/v1/identity", ""),
    (
        "POST /api/v1/packages/import",
        "package:admin record:write record:govern",
    ),
    ("GET /api/v1/packages/{id}/export", "package:read"),
    ("GET /api/v1/records", "package:read"),
    ("GET /api/v1/records/{path}", "package:read"),
    ("PUT /api/v1/records/{path}", "record:write"),
    (
        "DELETE /api/v1/records/{path}",
        "record:write record:govern",
    ),
    ("GET /api/v1/history/{path}", "package:read"),
    ("GET /api/v1/conflicts", "package:read"),
    (
        "POST /api/v1/conflicts/{path}",
        "record:write record:govern",
    ),
    ("POST /api/v1/leases", "record:write"),
    ("PUT /api/v1/leases/{id}", "record:write"),
    ("DELETE /api/v1/leases/{id}", "record:write"),
    ("GET /api/v1/tokens", "package:admin"),
    ("POST /api/v1/tokens", "package:admin"),
    ("POST /api/v1/tokens/{id}/replace", "package:admin"),
    ("DELETE /api/v1/tokens/{id}", "package:admin"),
    ("POST /api/v1/matm/trajectories", "matm:produce"),
    ("POST /api/v1/matm/notes", "matm:produce"),
    ("GET /api/v1/matm/notes", "matm:consume"),
    ("GET /api/v1/matm/notes/{id}", "matm:consume"),
    ("POST /api/v1/matm/evidence", "matm:produce"),
    ("GET /api/v1/matm/evidence/{id}", "matm:consume"),
    ("POST /api/v1/matm/retire", "matm:produce matm:consume"),
    ("POST /api/v1/subjects/dispose", "subject:dispose"),
    ("POST /api/v1/matm/query", "matm:consume"),
    ("POST /api/v1/matm/forget", "package:admin"),
    ("POST /api/v1/chat/turns", "record:write matm:produce"),
    ("GET /api/v1/chat/turns", "package:read matm:consume"),
    (
        "POST /api/v1/chat/turns/{id}",
        "package:read record:write matm:produce",
    ),
    ("POST /api/v1/chat/context", "package:read matm:consume"),
    ("POST /api/v1/chat/reflection", "package:read matm:consume"),
    (
        "POST /api/v1/chat/reflect",
        "package:read record:write matm:produce",
    ),
    ("GET /api/v1/review", "package:read memory:review"),
    ("POST /api/v1/review/{id}", "package:read memory:review"),
    ("GET /api/v1/review-policy", "package:read"),
    ("PUT /api/v1/review-policy", "package:admin"),
    (
        "POST /api/v1/entities/register",
        "package:read record:write",
    ),
    ("POST /api/v1/entities/propose", "package:read record:write"),
    ("POST /api/v1/entities/view", "package:read"),
    (
        "POST /api/v1/entities/correct",
        "package:read memory:review",
    ),
    ("POST /api/v1/entities/prov", "package:read memory:review"),
    (
        "POST /api/v1/entities/dossier",
        "package:read memory:review",
    ),
    ("POST /api/v1/entities/audit", "package:read memory:review"),
];

fn about(mut fields: Value) -> Value {
    (fields["subject"], fields["purpose"]) = (json!("accounts:1"), json!("dialogue"));
    fields
}

/// Sets the scene for `route`, and gives a request to it that the holder of `token` can make.
fn sample(rig: &Rig, route: &str, token: &str) -> Call {
    let (method, pattern) = route.split_once(' ').unwrap();
    let post = |path: &str, body| {
        rig.call("POST", &format!("/api/v1/{path}"))
            .json(body)
            .send()
            .ok()
    };
    let id_of = |answer: Value| answer["id"].as_str().unwrap().to_owned();
    let change = json!({ "expect": "any", "reason": "a test" });
    let terms = json!({ "recipients": ["narrator"] });
    let claim = json!({ "predicate": "rank", "value": { "type": "text", "text": "knight" }, "class": "self_report", "evidence": [{ "origin": "him" }] });
    let registration = about(json!({ "terms": terms, "change": change }));
    let proposal = about(json!({ "assertion": claim, "change": change }));
    let (mut id, mut query) = ("{ada}".to_owned(), "");
    if pattern.contains("/entities/") && !pattern.ends_with("register")
        || pattern.contains("/review")
    {
        post("entities/register", registration.clone());
        id = id_of(post("entities/propose", proposal.clone()));
    }
    let body = match pattern.rsplit_once("/api/").unwrap().1[3..].trim_end_matches("/{path}") {
        "packages/bootstrap" | "agent/bootstrap" | "packages/{id}/fork" => {
            json!({ "agent_identity_binding": "new" })
        }
        "packages/import" => {
            return rig
                .call(method, pattern)
                .by(token)
                .body(source("Calm.").to_bytes().unwrap());
        }
        "packages/{id}/startup" => {
            query = "?prompt=true";
            json!({})
        }
        "conflicts" => {
            let kept =
                rig.ada
                    .put_with(NOTES, "Other.", None, &PutOptions::new().keep_on_conflict());
            assert_eq!(kept.unwrap_err().code(), "conflict");
            let theirs = rig.ada.conflicts().unwrap()[0].theirs[0].revision_id();
            json!({ "head": rig.head(), "candidates": [theirs], "choose": theirs })
        }
        "leases/{id}" => {
            id = id_of(rig.call("POST", "/api/v1/leases").by(token).send().ok());
            json!({})
        }
        "tokens" => json!({ "scopes": [] }),
        "tokens/{id}" => {
            id = id_of(post("tokens", json!({}))["credential"].take());
            json!({})
        }
        "tokens/{id}/replace" => {
            id = id_of(post("tokens", json!({ "scopes": [] }))["credential"].take());
            json!({ "overlap_seconds": 60 })
        }
        memory @ ("matm/trajectories" | "matm/notes" | "matm/notes/{id}" | "matm/query"
        | "matm/retire") => {
            query = "?pool=lore";
            let lore = uaix_memory::Memory::new(rig.project.package("lore").unwrap());
            id = lore.remember([uaix_memory::Note::new("Oil.")]).unwrap()[0].to_string();
            match memory {
                "matm/retire" => json!({ "ids": [id] }),
                "matm/trajectories" => {
                    json!([{ "goal": "g", "success": true, "steps": [{ "observation": "o", "action": "a" }] }])
                }
                _ => json!({ "text": "oil" }),
            }
        }
        "matm/evidence" | "matm/evidence/{id}" => {
            query = "?pool=lore";
            let lore = uaix_memory::Memory::new(rig.project.package("lore").unwrap());
            id = lore
                .add_evidence(&uaix_memory::Evidence::new("Oil."))
                .unwrap()
                .to_string();
            json!({ "text": "oil" })
        }
        chat if chat.starts_with("chat/") => {
            let turn = json!({ "role": "user", "text": "Oil." });
            id = post("chat/turns", turn.clone())["ids"][0]
                .as_str()
                .unwrap()
                .to_owned();
            let everything = json!({ "keep": 0, "at_least": 1 });
            match chat {
                "chat/turns" => turn,
                "chat/turns/{id}" => json!({ "text": "Tallow." }),
                "chat/context" => json!({ "budget": 500 }),
                "chat/reflection" => everything,
                _ => {
                    let ticket = post("chat/reflection", everything)["reflection"]["ticket"].take();
                    json!({ "ticket": ticket, "reply": r#"{"facts": [7]}"# })
                }
            }
        }
        "matm/forget" => post("matm/notes", json!({ "text": "Oil." })),
        "subjects/dispose" => json!({ "subject": "accounts:1", "reason": "asked" }),
        "review/{id}" => json!({ "verdict": "accepted", "reason": "true" }),
        "review-policy" => json!({ "hold_notes": true, "hold_classes": [] }),
        "entities/register" => registration,
        "entities/propose" => proposal,
        "entities/view" => about(json!({ "request": { "recipient": "narrator" } })),
        "entities/correct" => {
            about(json!({ "correction": { "correction": "terms", "terms": {} }, "change": change }))
        }
        "entities/prov" => about(json!({ "recipient": "narrator" })),
        "entities/dossier" | "entities/audit" => about(json!({})),
        _ => json!({}),
    };
    let call = rig.call(
        method,
        &(pattern.replace("{id}", &id).replace("{path}", NOTES) + query),
    );
    let call = match pattern.ends_with("records/{path}") {
        true => call.by(token).header("if-match", rig.head()),
        false => call.by(token),
    };
    if method == "GET" {
        call
    } else {
        call.json(body)
    }
}

#[test]
fn the_table_has_every_route_that_is_not_open_and_the_open_ones_are_known() {
    let document = Rig::new().get("/openapi.json");
    let (mut guarded, mut open) = (BTreeSet::new(), Vec::new());
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            match operation["security"][0]
                .as_object()
                .unwrap()
                .values()
                .next()
            {
                Some(scopes) => {
                    let scopes: Vec<String> = serde_json::from_value(scopes.clone()).unwrap();
                    guarded.insert((
                        format!("{} {path}", method.to_uppercase()),
                        scopes.join(" "),
                    ));
                }
                None => open.push(format!("{method} {path}")),
            }
        }
    }
    assert_eq!(
        guarded,
        TABLE
            .map(|(route, scopes)| (route.to_owned(), scopes.to_owned()))
            .into()
    );
    open.sort();
    let expected = ".well-known/uaix-agent-access.json api/v1/no-op healthz llms.txt metrics openapi.json readyz review";
    assert_eq!(
        open,
        Vec::from_iter(expected.split(' ').map(|path| format!("get /{path}")))
    );
}

#[test]
fn each_route_admits_its_scopes_alone_and_answers_as_documented() {
    for (route, scopes) in TABLE {
        println!("{route}");
        let (rig, is_masters) = (
            Rig::new(),
            ["package:create", "subject:dispose"].contains(&scopes),
        );
        let document = rig.get("/openapi.json");
        for name in ["lore", "bea"] {
            rig.project.import(name, &source("Calm.")).unwrap();
        }
        let grant = |scopes: Vec<Scope>| Grant::new(scopes).pool(Binding::new("lore").unwrap());
        let needed: Vec<Scope> = scopes
            .split(' ')
            .filter_map(|scope| scope.parse().ok())
            .collect();
        let exact = if is_masters {
            rig.master.clone()
        } else {
            rig.token(grant(needed.clone()))
        };
        let call = sample(&rig, route, &exact);

        let revoked = rig.ada.issue_token(Grant::admin()).unwrap();
        rig.ada.revoke_token(revoked.credential.id).unwrap();
        let all_but = |lacking| {
            Scope::ALL
                .iter()
                .copied()
                .filter(|scope| *scope != lacking)
                .collect()
        };
        let lacking: Vec<_> = needed
            .iter()
            .map(|&scope| rig.token(grant(all_but(scope))))
            .collect();
        let foreign = rig
            .project
            .package("bea")
            .unwrap()
            .issue_token(Grant::admin())
            .unwrap()
            .token;
        let state =
            || ["ada", "lore"].map(|name| rig.project.package(name).unwrap().status().unwrap());
        let before = state();

        let anonymous = call.clone().without("authorization").send();
        anonymous.refused(401, "unauthenticated");
        assert_eq!(anonymous.header("www-authenticate"), "Bearer");
        let other_kind = if is_masters { &rig.admin } else { &rig.master };
        let unknown_master = uaix_core::Master::generate("game").unwrap().expose_secret();
        for token in [other_kind, &revoked.token.expose_secret(), &unknown_master] {
            call.clone()
                .by(token)
                .send()
                .refused(401, "unauthenticated");
        }
        for token in &lacking {
            call.clone().by(token).send().refused(403, "forbidden");
        }
        let mut misspelt = call.clone();
        misspelt.url += if call.url.contains('?') { "&" } else { "?" };
        misspelt.url += "clearence=Public";
        misspelt.send().refused(422, "invalid_argument");
        // A token that fails is told so, whatever else is wrong with its request.
        for faulty in [misspelt, call.clone().header("content-encoding", "gzip")] {
            let unknown = faulty.clone().by(&revoked.token.expose_secret());
            unknown.send().refused(401, "unauthenticated");
            for token in &lacking {
                faulty.clone().by(token).send().refused(403, "forbidden");
            }
        }
        for (name, value) in [
            ("content-encoding", "gzip"),
            ("content-range", "bytes 0-1/9"),
        ] {
            let altered = call.clone().header(name, value);
            altered.send().refused(400, "bad_request");
        }
        // Where the URL names no package, a foreign token acts on its own.
        let answer = call.clone().by(&foreign.expose_secret()).send();
        assert!(!String::from_utf8_lossy(&answer.body).contains(&rig.ada.id().to_string()));
        assert!(answer.status < 500 && (answer.status >= 400 || !route.contains("{id}")));
        assert_eq!(state(), before);

        let answer = call.send();
        assert!(matches!(answer.status, 200 | 204), "{}", answer.json());
        let (method, path) = route.split_once(' ').unwrap();
        let operation = &document["paths"][path][method.to_lowercase()];
        let described = &operation["responses"][answer.status.to_string()];
        assert!(described.is_object());
        let schema = &described["content"]["application/json"]["schema"];
        assert_eq!(departure(&document, schema, &answer.json()), None);
        if method == "GET" {
            assert_eq!(state(), before);
        } else if operation["parameters"]
            .to_string()
            .contains("Idempotency-Key")
        {
            let replay = call.send();
            assert_eq!((replay.status, replay.body), (answer.status, answer.body));
        } else {
            call.send().ok();
        }
    }
}

/// The routes that serve a token which is bound to contexts, for the requests of [`sample`]. Those
/// write and forget outside any context.
const FOR_BOUND: &str = "\
    GET chat/turns, POST chat/context, POST chat/reflection, \
    GET packages/{id}, GET packages/{id}/startup, GET identity, GET packages/{id}/export, GET records, \
    GET records/{path}, GET history/{path}, GET conflicts, GET matm/notes, GET matm/notes/{id}, \
    GET matm/evidence/{id}, POST matm/query, GET review-policy";

#[test]
fn no_route_shows_a_bound_token_another_context_or_lets_it_change_anything_outside_its_own() {
    for (route, scopes) in TABLE {
        let rig = Rig::new();
        rig.project.import("lore", &source("Calm.")).unwrap();
        let wrens =
            json!({ "text": "Oil for Wren.", "context": "player:wren", "about": "accounts:1" });
        for path in ["/api/v1/matm/notes", "/api/v1/matm/notes?pool=lore"] {
            let call = rig
                .call("POST", path)
                .by(&rig.token(Grant::runtime().pool(Binding::new("lore").unwrap())));
            call.json(wrens.clone()).send().ok();
        }
        let grant = Grant::admin().pool(Binding::new("lore").unwrap());
        let bound = rig.token(grant.context("player:tam".parse().unwrap()));
        let call = sample(&rig, route, &rig.admin).by(&bound);
        let state = || {
            ["ada", "lore"].map(|name| {
                rig.project
                    .package(name)
                    .unwrap()
                    .status()
                    .unwrap()
                    .sequence
            })
        };
        let (before, answer) = (state(), call.send());

        let short = route.replace("/api/v1/", "");
        let expected = match &*short {
            _ if FOR_BOUND.split(", ").any(|served| served == short) => 200,
            _ if ["package:create", "subject:dispose"].contains(&scopes) => 401,
            "POST matm/forget" => 404,
            _ => 403,
        };
        let body = String::from_utf8_lossy(&answer.body).to_lowercase();
        assert_eq!(answer.status, expected, "{route}: {body}");
        assert!(!body.contains("wren"), "{route}: {body}");
        assert!(expected != 403 || body.contains("bound"), "{route}: {body}");
        assert!(
            !route.contains("entities") || body.contains("entity profile"),
            "{route}: {body}"
        );
        assert!(state() == before || expected == 404, "{route}");
    }
}

#[test]
fn a_foreign_package_and_an_absent_one_give_the_same_response() {
    let rig = Rig::new();
    let foreign = rig
        .project
        .import("bea", &source("Calm."))
        .unwrap()
        .package_id;
    for (route, _) in TABLE
        .into_iter()
        .filter(|(route, _)| route.contains("packages/{id}"))
    {
        let [foreign, absent] = [foreign, PackageId::mint(&SystemEnvironment)].map(|id| {
            let mut call = sample(&rig, route, &rig.admin);
            call.url = call.url.replace(&rig.ada.id().to_string(), &id.to_string());
            let mut answer = call.send();
            answer.refused(404, "not_found");
            answer
                .headers
                .remove("x-request-id")
                .and(answer.headers.remove("date"));
            (answer.headers, answer.body)
        });
        assert_eq!(foreign, absent, "{route}");
    }
}

#[test]
fn a_token_counts_only_as_a_bearer_in_authorization() {
    let rig = Rig::new();
    let bare = |path: &str| rig.call("GET", path).without("authorization");
    for call in [
        bare(&format!("/api/v1/records?access_token={}", rig.admin)),
        bare("/api/v1/records").header("cookie", format!("token={}", rig.admin)),
        bare("/api/v1/records").header("authorization", format!("Basic {}", rig.admin)),
    ] {
        call.send().refused(401, "unauthenticated");
    }
    rig.ada.acquire_lease(Duration::from_secs(60)).unwrap();
    let identity =
        bare("/api/v1/identity").header("authorization", format!("bearer {}", rig.admin));
    assert_eq!(identity.send().ok()["lease"]["epoch"], 1);
}

#[test]
fn a_package_s_own_memory_takes_a_second_scope() {
    let rig = Rig::new();
    for (path, scopes) in [
        ("notes", ["matm:produce", "record:write"]),
        ("query", ["matm:consume", "package:read"]),
    ] {
        let by = |scopes: &[&str]| {
            let scopes = scopes.iter().map(|scope| scope.parse::<Scope>().unwrap());
            let call = rig.call("POST", &format!("/api/v1/matm/{path}"));
            let call = call.by(&rig.token(Grant::new(scopes.collect::<Vec<_>>())));
            call.json(json!({ "text": "oil" })).send()
        };
        by(&scopes[..1]).refused(403, "forbidden");
        by(&scopes[1..]).refused(403, "forbidden");
        by(&scopes).ok();
    }
}
