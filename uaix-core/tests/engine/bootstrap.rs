//! Masters and bootstrap.

use uaix_core::memory::NewEntry;
use uaix_core::{
    Binding, BootstrapOptions, Bootstrapped, ForkKind, Grant, ImportOutcome, Master, Result, Scope,
    Sensitivity, Token,
};

use crate::fixture::*;

fn bootstrap(world: &World, master: &Master, name: &str, key: &str) -> Result<Bootstrapped> {
    world
        .engine
        .bootstrap(master, &BootstrapOptions::new(name, key)?)
}

#[test]
fn the_admin_token_imports_and_the_runtime_token_boots() {
    let world = World::new();
    let made = bootstrap(&world, &Master::generate("game").unwrap(), "ada", "k").unwrap();
    let [admin, runtime] =
        [made.admin, made.runtime].map(|i| world.engine.authenticate(&i.token).unwrap());
    assert_eq!(code(runtime.import(&persona())), "forbidden");
    assert_eq!(
        admin.import(&persona()).unwrap().outcome,
        ImportOutcome::Created
    );
    assert_eq!(runtime.boot().unwrap().package_id(), made.package_id);
    assert_eq!(world.project.packages().unwrap().len(), 1);
}

#[test]
fn a_replay_gives_the_same_tokens_which_are_not_stored() {
    let (world, master) = (World::new(), Master::generate("game").unwrap());
    let secrets = |master: &Master| {
        let made = bootstrap(&world, master, "ada", "k").unwrap();
        [
            made.runtime.token.expose_secret(),
            made.admin.token.expose_secret(),
        ]
    };
    let first = secrets(&master);
    assert_eq!(secrets(&master.expose_secret().parse().unwrap()), first);
    assert_ne!(first[0], first[1]);
    for text in first.iter().chain([&master.expose_secret()]) {
        assert!(
            !world
                .store
                .holds(base16ct::mixed::decode_vec(&text[8..72]).unwrap())
        );
    }
}

#[test]
fn a_master_cannot_reach_a_package_that_exists() {
    let (world, ada) = World::with_ada();
    let master = Master::generate("game").unwrap();
    assert_eq!(
        code(bootstrap(&world, &master, "ada", "k1")),
        "already_exists"
    );
    let by_id = BootstrapOptions::new("thief", "k2")
        .unwrap()
        .package_id(ada.id());
    assert_eq!(
        code(world.engine.bootstrap(&master, &by_id)),
        "already_exists"
    );
    assert_eq!(
        code(master.expose_secret().parse::<Token>()),
        "unauthenticated"
    );

    bootstrap(&world, &master, "bob", "k3").unwrap();
    assert_eq!(code(bootstrap(&world, &master, "cy", "k3")), "key_reused");
    assert_eq!(
        code(bootstrap(
            &world,
            &Master::generate("game").unwrap(),
            "bob",
            "k3"
        )),
        "already_exists"
    );
}

#[test]
fn bootstrap_takes_the_package_id_to_restore_into() {
    let export = World::with_ada().1.export().unwrap();
    let world = World::new();
    let options = BootstrapOptions::new("ada", "k")
        .unwrap()
        .package_id(export.id());
    let made = world
        .engine
        .bootstrap(&Master::generate("game").unwrap(), &options)
        .unwrap();
    let admin = world.engine.authenticate(&made.admin.token).unwrap();
    assert_eq!(
        admin.import(&export).unwrap().outcome,
        ImportOutcome::Restored
    );
    assert_eq!(
        admin.export().unwrap().to_bytes().unwrap(),
        export.to_bytes().unwrap()
    );
}

#[test]
fn a_replay_after_a_purge_does_not_bring_the_old_tokens_back() {
    let (world, master) = (World::new(), Master::generate("game").unwrap());
    let old = bootstrap(&world, &master, "ada", "k").unwrap();
    world.project.package("ada").unwrap().purge().unwrap();
    let new = bootstrap(&world, &master, "ada", "k").unwrap();
    world.engine.authenticate(&new.admin.token).unwrap();
    assert_eq!(
        code(world.engine.authenticate(&old.admin.token)),
        "unauthenticated"
    );
}

#[test]
fn a_master_grants_only_the_pools_that_it_was_given() {
    let (world, lore) = (World::new(), Binding::new("lore").unwrap());
    world.project.import("lore", &persona()).unwrap();
    let options = BootstrapOptions::new("ada", "k")
        .unwrap()
        .pool(lore.clone());
    let master = Master::generate("game").unwrap();
    assert_eq!(code(world.engine.bootstrap(&master, &options)), "forbidden");

    let made = world
        .engine
        .bootstrap(&master.pool(lore), &options)
        .unwrap();
    let runtime = world.engine.authenticate(&made.runtime.token).unwrap();
    let pool = runtime.pool("lore").unwrap();
    pool.append("tales", [NewEntry::new("A wreck.")]).unwrap();
}

#[test]
fn a_fork_s_tokens_allow_no_more_than_the_caller_s_and_are_replayed() {
    let world = World::new();
    world.project.import("ada", &persona()).unwrap();
    let fork = |grant: Grant, name, kind| {
        let issued = world
            .project
            .package("ada")
            .unwrap()
            .issue_token(grant)
            .unwrap();
        let holder = world.engine.authenticate(&issued.token).unwrap();
        move || holder.with_key("k").unwrap().fork_with_tokens(name, kind)
    };
    let reader = Grant::new([Scope::Read, Scope::Fork]);
    for lacking in [
        Grant::runtime(),
        reader.clone().clearance(Sensitivity::Private),
    ] {
        assert_eq!(code(fork(lacking, "x", ForkKind::Branch)()), "forbidden");
    }
    for (name, kind) in [("twin", ForkKind::Branch), ("kin", ForkKind::Template)] {
        let request = fork(reader.clone(), name, kind);
        let (first, again) = (request().unwrap(), request().unwrap());
        assert_eq!(
            first.admin.token.expose_secret(),
            again.admin.token.expose_secret()
        );
        assert_eq!(first.admin.credential.grant, reader);
        assert_eq!(first.runtime.credential.grant, Grant::new([Scope::Read]));
        let runtime = world.engine.authenticate(&again.runtime.token).unwrap();
        assert_eq!(runtime.boot().unwrap().binding().as_str(), name);
        assert_eq!(code(fork(Grant::admin(), name, kind)()), "already_exists");
        assert_eq!(
            world
                .project
                .package(name)
                .unwrap()
                .credentials()
                .unwrap()
                .len(),
            2
        );
    }
}

#[test]
fn authenticating_for_a_scope_refuses_a_token_that_lacks_it() {
    let world = World::new();
    let made = bootstrap(&world, &Master::generate("game").unwrap(), "ada", "k").unwrap();
    let admit = |scopes| world.engine.authenticate_for(&made.runtime.token, scopes);
    assert_eq!(
        admit(&[Scope::Read, Scope::Write]).unwrap().id(),
        made.package_id
    );
    assert_eq!(code(admit(&[Scope::Read, Scope::Admin])), "forbidden");
}
