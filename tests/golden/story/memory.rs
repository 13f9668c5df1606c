//! Memories, their review, entity profiles, and the tombstones of what was erased.

use uaix_core::memory::Verdict;
use uaix_core::{Environment, Expect, LogicalPath, Project, Result, Sensitivity, StoredPackage};
use uaix_interop::envelope::{
    Envelope, MemoryProposal, Party, Proposed, ProposedNote, ProposedRecord, SourceType,
};
use uaix_memory::entity::{
    self, Assertion, Change, Class, Correction, EntityProfile, Source, Terms, Value, ViewRequest,
};
use uaix_memory::{Context, Evidence, Item, Memory, Note, Review, Step, Trajectory};

use super::subject;

pub(super) fn fill(
    project: &Project,
    package: &StoredPackage,
    clock: &dyn Environment,
) -> Result<()> {
    let memory = Memory::new(package.clone());
    let said = memory.add_evidence(&Evidence::new("Tam: it cracked.").about(&subject("tam")))?;
    let note = Note::new("The lens cracked in the frost.").citing(said);
    let note = note.speaker("Tam").thread("evening").reference("turn 1");
    let note = note.at("2026-01-08T20:00:00Z".parse()?);
    let note = note.context(Context::player("tam")?).about(&subject("tam"));
    let steps = [Step::new("The quay is near.", "throw the line")];
    let ids = memory.remember([
        Item::from(note.sensitivity(Sensitivity::Authorized)),
        Trajectory::new("moor the boat", true, steps).into(),
        Note::new("To be forgotten.").into(),
        Note::new("To be disposed of.")
            .about(&subject("gone"))
            .into(),
    ])?;
    memory.forget([ids[2]])?;

    review(package, clock)?;
    profile(package)?;
    let gone = Change::new(Expect::Nothing, "asked to be forgotten")?;
    entity::dispose(project, &subject("gone"), &gone)?;
    project.hold(&subject("held"), &"counsel".parse()?, &"a dispute".parse()?)?;
    Ok(())
}

fn review(package: &StoredPackage, clock: &dyn Environment) -> Result<()> {
    let review = Review::new(package.clone());
    review.hold_notes(true)?;
    for verdict in Verdict::ALL {
        let note = Note::new(format!("To be {verdict}."));
        let held = Memory::new(package.clone()).remember([note])?;
        review.decide(held[0], *verdict, "as it says")?;
    }
    let propose = |memory: Proposed| {
        let proposal = MemoryProposal::new(memory, SourceType::Observation, "It matters.");
        let packet = Envelope::builder(Party::agent("scout")?, Party::agent("pilot")?, proposal);
        review.receive(&packet.build(clock)?)
    };
    propose(ProposedNote::new("Still waiting.").into())?;
    let record =
        propose(ProposedRecord::new(LogicalPath::new(".uai/chart.uai")?, "Shoals.").into())?;
    review
        .decide(record, Verdict::Accepted, "sounded")
        .map(drop)
}

fn profile(package: &StoredPackage) -> Result<()> {
    Review::new(package.clone()).hold_assertions([Class::Observation], false)?;
    let of = |who, purpose: &str| {
        EntityProfile::new(package.clone(), subject(who), purpose.parse().unwrap())
    };
    let change = Change::new(Expect::Any, "in the story")?.authority("clerk".parse()?);
    let terms = Terms::new().recipient("narrator".parse()?);
    let tam = of("tam", "dialogue");
    tam.register(&terms, &change)?;

    let seen = |predicate, value: Value| Assertion::new(predicate, value, Class::Observation, "me");
    let propose = |assertion: Assertion| tam.propose(&assertion, &change).map(|written| written.id);
    let rank = propose(seen("rank", Value::text_in("chevalier", "fr".parse()?))?)?;
    let height = propose(seen("height", Value::quantity(1.8, "m".parse()?))?)?;
    let stole = propose(seen("stole", true.into())?.observed_at("2026-01-08".parse()?))?;
    propose(seen("friend", subject("wren").into())?.context(Context::game("one")?))?;
    propose(seen("born", "1990-05-08".parse::<entity::When>()?.into())?)?;
    for value in [Value::Unknown, Value::Withheld, Value::Absent] {
        propose(seen("home", value)?.sensitivity(Sensitivity::Private))?;
    }
    let guard = Source::new("the guard")?.speaker(subject("wren"));
    let denial = Assertion::from_source("stole", false, Class::Imported, guard)?.disputing(stole);
    let denial = denial.valid_from("2026-01-01".parse()?);
    let denial = propose(denial.valid_until("2030-01-01T12:00:00Z".parse()?))?;
    tam.review(denial, Verdict::Accepted, &change)?;
    propose(Assertion::new("rich", true, Class::Inference, "me")?.derived_from(rank))?;

    tam.view(&ViewRequest::new("narrator".parse()?))?;
    assert!(tam.view(&ViewRequest::new("stranger".parse()?)).is_err());
    tam.export_prov(&"narrator".parse()?)?;
    for correction in [
        Correction::Retract { assertion: rank },
        Correction::Replace {
            assertion: height,
            with: seen("height", 1.75.into())?.into(),
        },
        Correction::Terms {
            terms: terms.clone().many_valued("home".parse()?).fresh_for_days(9),
        },
    ] {
        tam.correct(&correction, &change)?;
    }

    let mistaken = of("tam", "trade");
    mistaken.register(&terms, &change)?;
    mistaken.propose(
        &Assertion::new("pays", true, Class::SelfReport, "him")?,
        &change,
    )?;
    let rebind = Correction::Rebind {
        to: subject("wren"),
    };
    mistaken.correct(&rebind, &change).map(drop)
}
