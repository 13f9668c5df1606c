//! Running the service alone: accepting connections, and stopping without losing a write.

mod impatient;

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::handler::Handler;
use axum::middleware::from_fn_with_state;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::timeout;

use self::impatient::Impatient;
use crate::routes::discovery;
use crate::{Service, observe};

/// How long a connection may take to send the head of its next request.
const IDLE: Duration = Duration::from_secs(30);
/// How long the rest of a refused upload is read and thrown away.
const LINGER: Duration = Duration::from_secs(5);

impl Service {
    /// Answers on `listener` until `stop` is ready. It then accepts nothing more, and returns when
    /// the requests that it had begun are finished.
    pub async fn serve(self, mut listener: TcpListener, stop: impl Future<Output = ()>) {
        let unknown =
            discovery::no_such_route.layer(from_fn_with_state(self.clone(), observe::observe));
        let router = self
            .router()
            .fallback_service(unknown.with_state(self.clone()));
        let (stopping, mut stop) = (watch::Sender::new(()), pin!(stop));
        let patience = self.options().limits.download_stall();
        loop {
            tokio::select! {
                (stream, _) = Listener::accept(&mut listener) => {
                    tokio::spawn(converse(stream, router.clone(), patience, stopping.subscribe()));
                }
                () = &mut stop => break,
            }
        }
        drop(listener);
        tracing::info!("stopping; the requests under way will finish");
        stopping.send_replace(());
        // Past this, what remains is a client that does not read its answer.
        let _ = timeout(self.options().limits.time, stopping.closed()).await;
        self.drain().await;
    }
}

async fn converse(
    mut stream: TcpStream,
    router: Router,
    patience: Duration,
    mut stopping: watch::Receiver<()>,
) {
    // Failing to tune the socket only makes it slower.
    let _ = stream.set_nodelay(true);
    let outcome = {
        let socket = TokioIo::new(Impatient::new(&mut stream, patience));
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE)
            .half_close(true)
            .serve_connection(socket, TowerToHyperService::new(router));
        let mut connection = pin!(connection);
        tokio::select! {
            outcome = &mut connection => outcome,
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        }
    };
    drop(stopping);
    match outcome {
        // Closing with bytes unread resets the connection, and the client may never see its answer.
        Ok(()) => drop(timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await),
        Err(error) => tracing::debug!(%error, "a connection broke"),
    }
}
