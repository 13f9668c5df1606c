//! What a view gives, marks and refuses.

use uaix_core::{Scope, Sensitivity};
use uaix_memory::entity::{Action, Caveat, Correction, Limit, Source};
use uaix_memory::{Context, Evidence, Memory};

use super::*;

#[test]
fn a_boast_a_sighting_and_a_dispute_all_stay_and_are_marked() {
    let inn = Inn::new();
    inn.learn(said("rank", "knight"));
    let theft =
        inn.learn(seen("stole", "a purse", "me").observed_at("2031-04-30".parse().unwrap()));
    let alibi = Assertion::new("was_at", "the gate", Class::Imported, "the guard").unwrap();
    inn.learn(alibi.disputing(theft));
    let expected = [
        "Claims about the subject, which are not established facts:",
        r#"1. "was_at" is "the gate" (imported, from "the guard"); in unsettled conflict with 2"#,
        r#"2. "stole" is "a purse" (observation, from "me", observed 2031-04-30); in unsettled conflict with 1"#,
        r#"3. "rank" is "knight" (self_report, from "the player")"#,
    ];
    assert_eq!(*inn.view().render().expose(), expected.join("\n"));
    assert_eq!(
        values(&inn.tam, request().predicate("stole".parse().unwrap())),
        ["a purse", "the gate"]
    );
}

#[test]
fn values_conflict_only_when_both_cannot_hold() {
    let text = |words, language: &str| Value::text_in(words, language.parse().unwrap());
    let kilos = |number, unit: &str| Value::quantity(number, unit.parse().unwrap());
    for (predicate, a, b, conflict) in [
        ("rank", "knight".into(), "squire".into(), true),
        ("rank", "knight".into(), Value::Absent, true),
        ("rank", false.into(), Value::Absent, true),
        ("rank", "knight".into(), Value::Unknown, false),
        ("rank", "knight".into(), Value::Withheld, false),
        ("rank", text("knight", "en"), text("Ritter", "de"), false),
        ("weight", kilos(70.0, "kg"), kilos(154.0, "lb"), false),
        ("weight", kilos(70.0, "kg"), kilos(90.0, "kg"), true),
        ("likes", "ale".into(), "pears".into(), false),
        ("likes", "ale".into(), Value::Absent, true),
    ] {
        let inn = Inn::with(terms().many_valued("likes".parse().unwrap()));
        let case = format!("{a} and {b}");
        let first = inn.learn(said(predicate, a));
        inn.learn(said(predicate, b));
        assert_eq!(
            inn.claim(first).conflicts_with.len(),
            usize::from(conflict),
            "{case}"
        );
    }
}

#[test]
fn it_answers_what_held_then_and_what_was_believed_then() {
    let inn = Inn::new();
    let day = |text: &str| text.parse().unwrap();
    let always = inn.learn(said("rank", "knight"));
    let revision = inn.tam.revision().unwrap().unwrap();
    inn.pass_days(10);
    let with = said("rank", "knight").valid_from(day("2030-01-01")).into();
    inn.tam
        .correct(
            &Correction::Replace {
                assertion: always,
                with,
            },
            &because("dubbed in 2030"),
        )
        .unwrap();
    inn.learn(said("rank", "squire").valid_until(day("2029-12-31")));

    let last_hour = request().at(time("2029-12-31T23:00:00Z"));
    assert_eq!(values(&inn.tam, last_hour.clone()), ["squire"]);
    assert_eq!(
        values(&inn.tam, request().at(time("2030-01-01"))),
        ["knight"]
    );
    assert_eq!(
        values(&inn.tam, last_hour.clone().believed_at(time("2031-05-05"))),
        ["knight"]
    );
    assert_eq!(
        values(&inn.tam, last_hour.believed_through(revision)),
        ["knight"]
    );
    assert_eq!(
        values(&inn.tam, request().believed_at(time("2031-04-01"))),
        [""; 0]
    );
    assert_eq!(
        inn.tam
            .view(&request().believed_through(revision))
            .unwrap()
            .limits,
        [Limit::PastBelief]
    );
}

#[test]
fn a_claim_is_believed_from_its_acceptance_not_its_proposal() {
    let inn = Inn::new();
    let id = inn
        .tam
        .propose(&said("rank", "knight"), &because("said"))
        .unwrap()
        .id;
    inn.pass_days(10);
    inn.tam
        .review(id, Verdict::Accepted, &because("fine"))
        .unwrap();
    assert_eq!(
        values(&inn.tam, request().believed_at(time("2031-05-05"))),
        [""; 0]
    );
    assert_eq!(inn.claim(id).stored_at, time("2031-05-01"));
}

#[test]
fn bounds_leave_out_both_sides_of_a_conflict_or_neither() {
    let inn = Inn::new();
    inn.learn(said("rank", "knight"));
    inn.learn(said("age", 30.0));
    inn.learn(said("rank", "squire"));
    assert_eq!(values(&inn.tam, request().limit(2)), ["squire", "knight"]);
    for bounded in [request().limit(1), request().max_tokens(25)] {
        assert_eq!(values(&inn.tam, bounded.clone()), ["30"]);
        assert_eq!(
            inn.tam.view(&bounded).unwrap().limits,
            [Limit::Omitted { claims: 2 }]
        );
    }
}

#[test]
fn contexts_and_clearance_hide_a_claim_without_a_trace() {
    let inn = Inn::new();
    let open = inn.learn(said("rank", "knight"));
    let masque = Context::session("masque").unwrap();
    inn.learn(said("rank", "king").context(masque.clone()));
    inn.learn(said("rank", "spy").sensitivity(Sensitivity::Private));
    assert_eq!(
        values(&inn.tam, request().context(masque)),
        ["spy", "knight", "king"]
    );

    let junior = profile(
        &inn.package.with_clearance(Sensitivity::Internal),
        "accounts:tam",
    );
    let view = junior.view(&request()).unwrap();
    assert_eq!((view.claims.len(), view.claims[0].id), (1, open));
    assert_eq!(
        (&view.claims[0].conflicts_with, view.limits),
        (&vec![], vec![Limit::Clearance])
    );
}

#[test]
fn views_and_refusals_are_audited_without_content_even_for_a_mere_reader() {
    let inn = Inn::new();
    let id = inn.learn(said("rank", "knight"));
    inn.holder(Grant::runtime())
        .acquire_lease(Duration::from_secs(60))
        .unwrap();
    let reader = inn.holder(Grant::new([Scope::Read]));
    let view = profile(&reader, "accounts:tam").view(&request()).unwrap();
    let spy = ViewRequest::new("spy".parse().unwrap());
    let [barred, absent] =
        ["accounts:tam", "accounts:nobody"].map(|of| profile(&reader, of).view(&spy).unwrap_err());
    assert_eq!(
        (barred.code(), barred.to_string()),
        ("forbidden", absent.to_string())
    );

    let trail = inn.tam.audit_trail().unwrap();
    let rows: Vec<_> = trail
        .iter()
        .map(|r| (r.action, r.recipient.as_str(), r.assertions.clone()))
        .collect();
    assert_eq!(
        rows,
        [
            (Action::Viewed, "narrator", vec![id]),
            (Action::Refused, "spy", vec![])
        ]
    );
    assert_eq!(trail[0].id, view.id);
    let stored = inn
        .package
        .read_memory(|memory| memory.audit_trail()?.collect::<Result<Vec<_>>>());
    for entry in stored.unwrap() {
        let text = String::from_utf8_lossy(&entry.content).into_owned();
        assert!(
            !["knight", "rank", "tam"]
                .iter()
                .any(|word| text.contains(word)),
            "{text}"
        );
    }
}

#[test]
fn forgotten_evidence_is_a_visible_limit() {
    let inn = Inn::new();
    let memory = Memory::new(inn.package.clone());
    let transcript = memory
        .add_evidence(&Evidence::new("I am a knight."))
        .unwrap();
    let id =
        inn.learn(said("rank", "knight").source(Source::new("the bar").unwrap().entry(transcript)));
    assert_eq!(inn.claim(id).caveats, []);
    memory.forget([transcript]).unwrap();
    assert_eq!(inn.claim(id).caveats, [Caveat::EvidenceMissing]);
}

#[test]
fn an_open_claim_does_not_name_the_hidden_one_that_it_disputes_or_gives_way_to() {
    let inn = Inn::new();
    let secret = || said("rank", "spy").sensitivity(Sensitivity::Private);
    let spy = inn.learn(secret());
    let king = inn.learn(said("rank", "king").context(Context::session("masque").unwrap()));
    inn.learn(said("trade", "farmer").disputing(spy).disputing(king));
    let replace = Correction::Replace {
        assertion: inn.learn(said("rank", "knight")),
        with: secret().into(),
    };
    let corrected = inn.tam.correct(&replace, &because("not so")).unwrap();

    let junior = profile(
        &inn.package.with_clearance(Sensitivity::Internal),
        "accounts:tam",
    );
    let view = serde_json::to_string(&junior.view(&request()).unwrap()).unwrap();
    assert!(view.contains("farmer") && !view.contains(&king.to_string()));
    let export = junior.export_prov(&"narrator".parse().unwrap()).unwrap();
    let all = view + &serde_json::to_string(&(export, junior.dossier().unwrap())).unwrap();
    for hidden in [spy, corrected.replacement.unwrap()] {
        assert!(!all.contains(&hidden.to_string()), "{all}");
    }
}

#[test]
fn an_export_that_is_refused_for_lack_of_scope_is_audited() {
    let inn = Inn::new();
    let reader = profile(&inn.holder(Grant::new([Scope::Read])), "accounts:tam");
    assert_eq!(
        code(reader.export_prov(&"narrator".parse().unwrap())),
        "forbidden"
    );
    let trail = inn.tam.audit_trail().unwrap();
    assert_eq!(
        Vec::from_iter(trail.iter().map(|r| r.action)),
        [Action::Refused]
    );
}
