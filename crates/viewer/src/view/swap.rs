//! Puts a level that has arrived in the place of the one on show.

use super::loader::Arrival;
use super::pilot::Pilot;
use super::{Viewer, source};
use crate::output;
use crate::source::Subject;
use embrasure::Doors;
use std::sync::mpsc::TryRecvError;

/// Gives the new scene the clock and the switches of the old. An edit renumbers gates and regions,
/// so they are known by their names and places.
fn carry_over(old: &Subject, new: &mut Subject) {
    new.scene.set_time(old.scene.time());
    for (number, gate) in old.level.gates.iter().enumerate() {
        let is_same =
            |other: &embrasure::Gate| other.name == gate.name && other.bounds.touches(gate.bounds);
        if let Some((place, state)) =
            new.level.gates.iter().position(is_same).zip(old.scene.gate(number).ok())
        {
            _ = new.scene.set_gate(place, state);
        }
    }
    let regions = old.scene.regions().zip(&old.level.regions);
    for ((_, switched), _) in regions.filter(|((_, now), made)| now.shows != made.shows) {
        let same = new.scene.regions().find(|(_, other)| {
            other.name == switched.name && other.bounds.touches(switched.bounds)
        });
        if let Some(Ok(region)) = same.map(|(id, _)| id).map(|id| new.scene.region_mut(id)) {
            region.shows = switched.shows;
        }
    }
}

impl Viewer {
    /// Takes in what the loader has finished. One stage a frame, so that the first is not held up.
    pub(super) fn receive(&mut self, size: [u32; 2]) {
        if let Some(job) = self.loader.jobs.try_iter().last() {
            (self.job, self.awaits_first_stage) = (Some(job), true);
        }
        let Some(job) = &self.job else { return };
        match job.arrivals.try_recv() {
            Ok(Ok(arrival)) => {
                self.unannounced = Some((arrival.stage, job.since));
                self.swap(arrival, size);
            }
            Ok(Err(error)) => {
                output::note("error", &error);
                self.hud.error = Some(error.to_string());
            }
            Err(TryRecvError::Disconnected) => self.job = None,
            Err(TryRecvError::Empty) => {}
        }
    }

    fn swap(&mut self, Arrival { mut subject, source, levels, .. }: Arrival, size: [u32; 2]) {
        let is_same_level =
            (&source.file, &source.level) == (&self.source.file, &self.source.level);
        let known = &self.subject.report.warnings;
        let news = subject
            .report
            .warnings
            .iter()
            .filter(|warning| !is_same_level || !known.contains(warning));
        news.for_each(|warning| output::note("warning", warning));

        self.view = source::fresh(&self.view);
        if is_same_level {
            carry_over(&self.subject, &mut subject);
            self.pilot.doors = Doors::new(&subject.scene);
            self.pilot.move_doors(&mut subject.scene, self.view.camera.eye, f32::INFINITY);
        } else {
            self.view.camera =
                self.unplaced.camera(&subject.level, size.map(|side| side.max(1)), 0.0);
            self.pilot = Pilot::new(&subject.level, &subject.scene, &self.view.camera);
            (self.view.frozen, self.start) = (None, 0);
        }
        if self.awaits_first_stage {
            (self.picked, self.leak_leg) = (None, 0);
        }
        (self.subject, self.source, self.levels) = (subject, source, levels);
        (self.flares, self.hud.error, self.awaits_first_stage) = (Default::default(), None, false);
    }
}
