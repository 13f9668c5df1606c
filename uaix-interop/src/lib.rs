//! Other formats, as pure functions: nothing here reads a file, a clock or the network.
