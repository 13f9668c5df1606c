//! Runs the code in the README and the manual as doctests.
#![cfg_attr(doctest, doc = include_str!("../README.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/engine.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/authority.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/memory.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/envelopes.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/agent-access.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/games.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/cards.md"))]
