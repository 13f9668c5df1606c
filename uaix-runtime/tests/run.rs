//! A runtime is built, called and dropped wherever its caller happens to be.

use std::collections::HashSet;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use tokio::runtime::Builder;
use uaix_runtime::{RunError, Runtime};

fn both() -> [Runtime; 2] {
    [Runtime::new("bridge"), Runtime::without_workers("bridge")].map(Result::unwrap)
}

/// For each kind, whether the work was done on the caller's thread.
fn build_call_and_drop() -> [bool; 2] {
    both().map(|runtime| {
        let worker = runtime.run(Duration::MAX, async {
            tokio::time::sleep(Duration::from_millis(1)).await;
            thread::current().id()
        });
        worker.unwrap() == thread::current().id()
    })
}

#[test]
fn works_outside_any_runtime() {
    assert_eq!(build_call_and_drop(), [false, true]);
}

#[test]
fn works_inside_a_runtime_of_either_flavour() {
    for mut builder in [Builder::new_current_thread(), Builder::new_multi_thread()] {
        builder.build().unwrap().block_on(async {
            assert_eq!(build_call_and_drop(), [false; 2]);
            tokio::spawn(async { build_call_and_drop() }).await.unwrap();
            let blocking = tokio::task::spawn_blocking(build_call_and_drop);
            blocking.await.unwrap();
        });
    }
}

#[test]
fn a_future_that_runs_out_of_time_is_dropped() {
    for runtime in both() {
        let (held, dropped) = mpsc::channel::<()>();
        let timeout = Duration::from_millis(1);
        let result = runtime.run(timeout, async move {
            let _held = held;
            std::future::pending::<()>().await;
        });
        assert_eq!(result, Err(RunError::TimedOut(timeout)));
        assert_eq!(dropped.recv(), Err(mpsc::RecvError));
    }
}

#[test]
fn a_panic_is_an_error_and_the_runtime_goes_on() {
    for runtime in both() {
        let result: Result<(), _> = runtime.run(Duration::MAX, async { panic!("on purpose") });
        assert_eq!(result, Err(RunError::Panicked));
        assert_eq!(runtime.run(Duration::MAX, async { 1 }), Ok(1));
    }
}

#[test]
fn a_call_that_waits_holds_up_no_other() {
    for runtime in both() {
        let (started, has_started) = mpsc::channel();
        let (finish, finished) = tokio::sync::oneshot::channel();
        thread::scope(|scope| {
            let waiting = scope.spawn(|| {
                runtime.run(Duration::MAX, async move {
                    started.send(()).unwrap();
                    finished.await
                })
            });
            has_started.recv().unwrap();
            let sent = runtime.run(Duration::MAX, async {
                tokio::time::sleep(Duration::from_millis(1)).await;
                finish.send(7)
            });
            assert_eq!((sent, waiting.join().unwrap()), (Ok(Ok(())), Ok(Ok(7))));
        });
    }
}

#[test]
fn calls_from_inside_a_runtime_share_threads() {
    let outer = Builder::new_current_thread().build().unwrap();
    let _inside = outer.enter();
    for runtime in both() {
        let call = |_| runtime.run(Duration::MAX, async { thread::current().id() });
        let threads: HashSet<_> = (0..200).map(call).map(Result::unwrap).collect();
        assert!(threads.len() < 100, "{} threads", threads.len());
    }
}
