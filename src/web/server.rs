//! The socket and the routes.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Router, middleware};
use fliplab_core::error::{Error, Result};
use fliplab_lab::lab::{Lab, STACK_BYTES};

use super::site::Site;
use super::token::{Secret, Token};
use super::{assets, board, experiment, guard, layout, runs};

/// Without `--port`, the first free one of these is used.
const PORTS: std::ops::Range<u16> = 8064..8084;

pub(crate) struct Server {
    listener: TcpListener,
    site: Site,
    token: Token,
}

impl Server {
    /// Port 0 is any that is free. A job will have as many threads as rayon's current pool.
    pub(crate) fn bind(lab: &Lab, port: Option<u16>, secret: &Secret) -> Result<Self> {
        let ports = port.map_or_else(|| Vec::from_iter(PORTS), |port| vec![port]);
        let addresses = ports.into_iter().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let addresses = Vec::from_iter(addresses);

        let listener = TcpListener::bind(&addresses[..]).map_err(|why| {
            let error = Error::from(why).context(format!("cannot listen on {}", addresses[0]));
            error.help("choose another with --port; 0 takes any that is free")
        })?;
        let token = Token::new(secret, &lab.dir, listener.local_addr()?.port());
        let site = Site::new(lab.clone().sandboxed()?, rayon::current_num_threads());
        Ok(Self { listener, site, token })
    }

    /// The address that lets a browser in.
    pub(crate) fn url(&self) -> String {
        self.token.address()
    }

    /// A private HTML file that redirects to that address.
    pub(crate) fn entry_page(&self) -> Result<PathBuf> {
        self.token.entry_page()
    }

    /// Serves requests until the program ends.
    pub(crate) fn run(self) -> Result<()> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().thread_stack_size(STACK_BYTES).build()?;

        self.listener.set_nonblocking(true)?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            Ok(axum::serve(listener, router(self.site, self.token)).await?)
        })
    }
}

/// No GET changes anything or starts a player, so a link can do no harm.
fn router(site: Site, token: Token) -> Router {
    Router::new()
        .route("/", get(runs::history))
        .route("/run", get(runs::report))
        .route("/compare", get(runs::comparison))
        .route("/download", get(runs::download))
        .route("/experiment", get(experiment::page))
        .route("/api/config", get(experiment::config))
        .route("/api/check", post(experiment::check))
        .route("/api/job", get(experiment::status).post(experiment::start))
        .route("/api/job/cancel", post(experiment::cancel))
        .route("/board", get(board::page))
        .route("/api/players", post(board::players))
        .route("/api/line", post(board::line))
        .route("/api/reply", post(board::reply))
        .route("/api/analysis", post(board::analysis))
        .route("/api/learn", post(board::learn))
        .route("/api/games", post(board::games))
        .route("/assets/{name}", get(assets::asset))
        .fallback(layout::not_found)
        .layer(DefaultBodyLimit::max(guard::MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(token, guard::guard))
        .with_state(Arc::new(site))
}
