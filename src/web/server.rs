//! The socket and the routes.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Router, middleware};
use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::text::escape_controls;
use fliplab_lab::lab::{Lab, STACK_BYTES};

use super::site::Site;
use super::token::{Secret, Token};
use super::{assets, board, comparison, editor, experiment, guard, history, layout, report, site};

/// Without `--port`, the first free one of these is used.
const PORTS: std::ops::Range<u16> = 8064..8084;

/// How often the server asks whether it has been cancelled.
const POLL: Duration = Duration::from_millis(100);

pub(crate) struct Server {
    listener: TcpListener,
    site: Site,
    token: Token,
}

impl Server {
    /// Port 0 is any that is free. A job will have as many threads as rayon's current pool.
    ///
    /// This enters the lab's folder, as the paths that are typed in the browser are relative to it.
    pub(crate) fn bind(lab: &Lab, port: Option<u16>) -> Result<Self> {
        let folder = lab.dir.join(".");
        std::fs::create_dir_all(std::path::absolute(&folder)?)
            .cannot("create the folder", &lab.dir)?;
        std::env::set_current_dir(&folder).cannot("open", &lab.dir)?;

        let secret = Secret::stored().or_else(|why| {
            lab.progress.warn(format!("{why}, so the address will be another after a restart"));
            Secret::random()
        })?;
        // The pages show progress and warnings, and the terminal does not.
        let lab = lab.clone().in_dir(std::env::current_dir()?).on_event(drop);

        let ports = port.map_or_else(|| Vec::from_iter(PORTS), |port| vec![port]);
        let addresses = ports.into_iter().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let addresses = Vec::from_iter(addresses);

        let listener = TcpListener::bind(&addresses[..]).map_err(|why| {
            let error = Error::from(why).context(format!("cannot listen on {}", addresses[0]));
            error.help("choose another with --port; 0 takes any that is free")
        })?;
        let token = Token::new(&secret, &lab.dir, listener.local_addr()?.port());
        let site = Site::new(lab.sandboxed()?, rayon::current_num_threads());
        Ok(Self { listener, site, token })
    }

    /// The address that lets a browser in.
    pub(crate) fn url(&self) -> String {
        self.token.address()
    }

    pub(crate) fn greeting(&self) -> String {
        let folder = escape_controls(&self.site.lab.dir.to_string_lossy());
        format!("{}\nThis is the lab in {folder}. Ctrl-C stops it.\n", self.url())
    }

    /// Starts a browser on it, or warns `lab` that it cannot.
    pub(crate) fn open(&self, lab: &Lab) {
        let opened = self.token.entry_page().and_then(|page| Ok(open::that_detached(page)?));
        if let Err(why) = opened {
            lab.progress.warn(why.context("cannot start a browser").to_string());
        }
    }

    /// Serves requests until the lab is cancelled.
    pub(crate) fn run(self) -> Result<()> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().thread_stack_size(STACK_BYTES).build()?;
        let (progress, jobs) = (self.site.lab.progress.clone(), self.site.jobs.clone());

        self.listener.set_nonblocking(true)?;
        let served = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            tokio::spawn(axum::serve(listener, router(self.site, self.token)).into_future());
            while progress.check().is_ok() {
                tokio::time::sleep(POLL).await;
            }
            Ok(())
        });
        jobs.cancel();
        runtime.shutdown_background();
        served
    }
}

/// No GET starts a job or a player, or changes more than the cache, so a link can do no harm.
fn router(site: Site, token: Token) -> Router {
    Router::new()
        .route("/", get(history::page))
        .route("/run", get(report::page))
        .route("/download", get(report::download))
        .route("/api/confirm", post(report::confirm))
        .route("/compare", get(comparison::page))
        .route("/runs.csv", get(comparison::table))
        .route("/experiment", get(experiment::page))
        .route("/api/config", get(editor::config))
        .route("/api/check", post(editor::check))
        .route("/api/add", post(editor::add))
        .route("/api/job", get(site::status).post(editor::run))
        .route("/api/job/cancel", post(site::cancel))
        .route("/board", get(board::page))
        .route("/api/players", post(board::players))
        .route("/api/line", post(board::line))
        .route("/api/reply", post(board::reply))
        .route("/api/analysis", post(board::analysis))
        .route("/api/graph", post(board::graph))
        .route("/api/learn", post(board::learn))
        .route("/api/games", post(board::games))
        .route("/assets/{name}", get(assets::asset))
        .fallback(layout::not_found)
        .layer(DefaultBodyLimit::max(guard::MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(token, guard::guard))
        .with_state(Arc::new(site))
}
