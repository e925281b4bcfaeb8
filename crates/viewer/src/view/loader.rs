//! Loads in the background, a stage at a time, and again whenever the files change.

use super::watch::{Inputs, Watch};
use crate::cli::SourceArgs;
use crate::output;
use crate::source::Subject;
use anyhow::Result;
use embrasure::LoadOptions;
use embrasure::compile::{Options, Progress};
use embrasure::winit::window::Window;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

/// A save is several events. Should a slow one be caught halfway, its next event starts afresh.
const QUIET_AFTER_A_CHANGE: Duration = Duration::from_millis(15);

/// One stage of a load.
pub struct Arrival {
    pub subject: Subject,
    /// What is new in it.
    pub stage: &'static str,
    /// With the level that was picked, if none was named.
    pub source: SourceArgs,
    /// The others in its folder or archive.
    pub levels: Vec<String>,
}

/// One load. It is over when nothing more can arrive.
pub struct Job {
    pub progress: Arc<Progress>,
    /// When the change was made that it is for.
    pub since: Instant,
    pub arrivals: Receiver<Result<Arrival>>,
}

enum Order {
    Open(SourceArgs),
    Reload,
    Changed(notify::Event),
    Watch(Arc<Progress>, Inputs),
}

/// Ends the window's rest, once there is a window.
#[derive(Clone, Default)]
struct Bell(Arc<OnceLock<Weak<Window>>>);

impl Bell {
    fn ring(&self) {
        if let Some(window) = self.0.get().and_then(Weak::upgrade) {
            window.request_redraw();
        }
    }
}

pub struct Loader {
    orders: Sender<Order>,
    bell: Bell,
    /// Each takes the place of those before it.
    pub jobs: Receiver<Job>,
}

impl Loader {
    pub fn start(source: SourceArgs) -> Self {
        let ((orders, inbox), (started, jobs), bell) =
            (mpsc::channel(), mpsc::channel(), Bell::default());
        let foreman = Foreman {
            source,
            orders: orders.clone(),
            started,
            bell: bell.clone(),
            progress: Arc::default(),
            watch: None,
        };
        std::thread::spawn(move || foreman.run(&inbox));
        Self { orders, bell, jobs }
    }

    pub fn wakes(&self, window: &Arc<Window>) {
        self.bell.0.get_or_init(|| Arc::downgrade(window));
    }

    pub fn open(&self, source: SourceArgs) {
        _ = self.orders.send(Order::Open(source));
    }

    pub fn reload(&self) {
        _ = self.orders.send(Order::Reload);
    }
}

/// Starts and cancels jobs on a thread of its own, so that a save need not wait for a frame.
struct Foreman {
    source: SourceArgs,
    orders: Sender<Order>,
    started: Sender<Job>,
    bell: Bell,
    /// That of the latest job.
    progress: Arc<Progress>,
    watch: Option<Watch>,
}

impl Foreman {
    fn run(mut self, inbox: &Receiver<Order>) {
        _ = self.orders.send(Order::Open(self.source.clone()));
        // When the first and the last of the changes came that no job has begun on.
        let mut changes: Option<[Instant; 2]> = None;
        loop {
            let patience = changes.map_or(Duration::MAX, |[_, last]| {
                QUIET_AFTER_A_CHANGE.saturating_sub(last.elapsed())
            });
            match inbox.recv_timeout(patience) {
                Ok(Order::Open(source)) => {
                    self.source = source;
                    self.watch(&Inputs::default());
                    self.begin(Instant::now());
                }
                Ok(Order::Reload) => self.begin(Instant::now()),
                Ok(Order::Changed(event))
                    if self.watch.as_ref().is_some_and(|watch| watch.matters(&event)) =>
                {
                    self.progress.cancel();
                    changes = Some([
                        changes.map_or_else(Instant::now, |[first, _]| first),
                        Instant::now(),
                    ]);
                }
                Ok(Order::Watch(job, inputs)) if Arc::ptr_eq(&job, &self.progress) => {
                    self.watch(&inputs)
                }
                Ok(_) => {}
                Err(RecvTimeoutError::Timeout) => {
                    changes.take().into_iter().for_each(|[first, _]| self.begin(first))
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn watch(&mut self, inputs: &Inputs) {
        let orders = self.orders.clone();
        let forward = move |event: notify::Result<_>| {
            _ = event.map(|event| orders.send(Order::Changed(event)))
        };
        match Watch::new(&self.source, inputs, forward) {
            Ok(watch) => self.watch = Some(watch),
            Err(cause) => {
                output::note("warning", format_args!("changes may be missed; R reloads: {cause}"))
            }
        }
    }

    fn begin(&mut self, since: Instant) {
        std::mem::take(&mut self.progress).cancel();
        let (arrived, arrivals) = mpsc::channel();
        _ = self.started.send(Job { progress: self.progress.clone(), since, arrivals });
        let (source, orders, bell, progress) =
            (self.source.clone(), self.orders.clone(), self.bell.clone(), self.progress.clone());
        std::thread::spawn(move || {
            let deliver = |arrival| {
                _ = arrived.send(arrival);
                bell.ring();
            };
            let has_read = |inputs| _ = orders.send(Order::Watch(progress.clone(), inputs));
            let work = || load(source, &progress, has_read, |arrival| deliver(Ok(arrival)));
            // Threads of its own, or a frame's parallel work would queue behind the compiler's.
            let pool = rayon::ThreadPoolBuilder::new().build();
            let result = pool.map_err(Into::into).and_then(|pool| pool.install(work));
            if let Some(error) = result.err().filter(|_| !progress.is_cancelled()) {
                deliver(Err(error));
            }
        });
    }
}

fn load(
    mut source: SourceArgs,
    progress: &Arc<Progress>,
    has_read: impl Fn(Inputs),
    deliver: impl Fn(Arrival),
) -> Result<()> {
    let levels = source.collection().map(embrasure::level_names).transpose()?.unwrap_or_default().0;
    source.level = source.level.or(levels.first().cloned());
    let options = LoadOptions { progress: progress.clone(), ..source.options() };
    let show = |subject: Subject, stage| {
        source
            .build
            .check_strict(&subject.report)
            .inspect_err(|_| output::warn(&subject.report))?;
        // The first question about a level builds its colliders, which would stall a frame.
        subject.level.contents(Default::default());
        deliver(Arrival { subject, stage, source: source.clone(), levels: levels.clone() });
        Ok(())
    };
    let Some(path) = source.map() else { return show(source.load(&options)?, "the level") };

    let wanted = options.compile;
    let compile = Options { vis: false, light: false, ..wanted };
    let mut map = embrasure::compile_map(path, &LoadOptions { compile, ..options })?;
    let wants_vis = wanted.vis && map.is_sealed();
    let subject = Subject::of_map(&map, wants_vis || wanted.light)?;
    has_read(Inputs {
        files: map.files_read.clone(),
        is_complete: subject.report.warnings.is_empty() && !map.files_read.is_empty(),
    });
    show(subject, "geometry")?;
    if wants_vis {
        map.finish(&Options { light: false, ..wanted }, progress)?;
        show(Subject::of_map(&map, false)?, "PVS")?;
    }
    if wanted.light {
        map.finish(&wanted, progress)?;
        show(Subject::of_map(&map, false)?, "light")?;
    }
    Ok(())
}
