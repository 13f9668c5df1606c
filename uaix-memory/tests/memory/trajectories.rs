//! What was done next.

use uaix_memory::{Context, Memory, Query, Step, Trajectory};

fn brew(success: bool, last: &str) -> Trajectory {
    let steps = [
        ("a cold kitchen", "fill kettle 1"),
        ("kettle 1 is full", "light stove 2"),
        ("the water boils", last),
    ];
    Trajectory::new(
        "make tea",
        success,
        steps.map(|(seen, done)| Step::new(seen, done)),
    )
}

fn pool(trajectories: impl IntoIterator<Item = Trajectory>) -> Memory {
    let memory = Memory::new(crate::package());
    let other = Trajectory::new("mend net", true, [Step::new("torn mesh", "take needle")]);
    memory
        .remember(trajectories.into_iter().chain([other]))
        .unwrap();
    memory
}

fn after(steps: usize, observation: &str) -> Query {
    Query::next_steps(
        "make tea",
        brew(true, "").steps[..steps].to_vec(),
        observation,
    )
}

fn actions(memory: &Memory, query: &Query) -> Vec<String> {
    let hits = memory.recall(query).unwrap().hits;
    hits.iter()
        .map(|hit| hit.steps().unwrap().expose()[0].action.clone())
        .collect()
}

#[test]
fn a_like_state_gives_the_steps_from_there_on() {
    let memory = pool([brew(true, "pour")]);
    assert_eq!(
        actions(&memory, &after(0, "a cold kitchen")),
        ["fill kettle 1"]
    );
    let hits = memory.recall(&after(1, "kettle 7 is full")).unwrap().hits;
    assert_eq!(
        *hits[0].steps().unwrap().expose(),
        brew(true, "pour").steps[1..]
    );
}

#[test]
fn many_neighbours_outvote_one_and_success_outvotes_failure() {
    let boiling = after(2, "the water boils");
    let many = pool([
        brew(true, "pour cup 1"),
        brew(true, "pour cup 2"),
        brew(true, "run away"),
    ]);
    assert!(actions(&many, &boiling)[0].starts_with("pour"));
    let wise = pool([
        brew(true, "pour"),
        brew(false, "run away"),
        brew(false, "run away"),
    ]);
    assert_eq!(actions(&wise, &boiling), ["pour", "run away", "run away"]);
}

#[test]
fn an_unrelated_state_or_another_context_gives_nothing() {
    let puzzle = Context::puzzle(7).unwrap();
    let memory = pool([brew(true, "pour").context(puzzle.clone())]);
    let start = || after(0, "a cold kitchen");
    for query in [
        start(),
        Query::next_steps("", [], ""),
        Query::next_steps("sing", [], "silence"),
        Query::text("tea"),
    ] {
        assert_eq!(actions(&memory, &query), [""; 0]);
    }
    assert_eq!(actions(&memory, &start().context(puzzle)).len(), 1);
}

#[test]
fn no_score_of_a_step_tells_what_another_context_holds() {
    let memory = pool([brew(true, "pour"), brew(false, "run away")]);
    let hits = || {
        let query = after(1, "kettle 7 is full of poison");
        memory.recall(&query).unwrap().hits
    };
    let before = hits();
    let hidden = Trajectory::new("make poison", true, [Step::new("full of poison", "pour")]);
    let hidden = hidden.context(Context::player("tam").unwrap());
    memory.remember([hidden]).unwrap();
    assert_eq!((before.len(), hits()), (2, before));
}
