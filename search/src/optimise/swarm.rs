//! Particle swarm optimisation (Kennedy and Eberhart, 1995).

use serde::{Deserialize, Serialize};

use super::problem::{Fitness, Problem};
use super::random::Random;
use crate::stop::Stop;

/// The settings of a swarm. Each particle moves through the problem's [`coordinates`](Problem::coordinates),
/// drawn to the best place that it has seen, and to the best that any has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swarm {
    /// The number of particles. Zero counts as one.
    pub particles: usize,
    /// The share of its velocity that a particle keeps.
    pub inertia: f64,
    /// The strongest pull towards a particle's own best place.
    pub cognitive: f64,
    /// The strongest pull towards the swarm's best place.
    pub social: f64,
}

impl Default for Swarm {
    /// The weights are those of Clerc and Kennedy (2002), with which a swarm converges.
    fn default() -> Self {
        Self { particles: 20, inertia: 0.7298, cognitive: 1.49618, social: 1.49618 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Particle<S, F> {
    solution: S,
    /// It may lie between solutions, as with bits.
    position: Vec<f64>,
    velocity: Vec<f64>,
    best: Vec<f64>,
    pub least: F,
}

pub(crate) type ParticleIn<P> = Particle<<P as Problem>::Solution, <P as Problem>::Fitness>;

impl<S: Clone + PartialEq, F: Fitness> Particle<S, F> {
    /// A particle at rest.
    pub fn new<P: Problem<Solution = S, Fitness = F>>(
        problem: &mut P,
        solution: S,
        least: F,
    ) -> Self {
        let position = problem.coordinates(&solution);
        Self { solution, velocity: Vec::new(), best: position.clone(), position, least }
    }
}

impl Swarm {
    /// Adds the particles that are missing, or else moves each once. Returns whether the best fitness has improved.
    pub(crate) fn iterate<P: Problem>(
        &self,
        particles: &mut Vec<ParticleIn<P>>,
        problem: &mut P,
        random: &mut Random,
    ) -> Result<bool, Stop> {
        if particles.len() < self.particles.max(1) {
            for _ in particles.len()..self.particles.max(1) {
                let solution = problem.random_solution(random);
                let fitness = problem.fitness(&solution)?;
                particles.push(Particle::new(problem, solution, fitness));
            }
            return Ok(true);
        }
        let fitter =
            |a: usize, b: usize| if particles[b].least < particles[a].least { b } else { a };
        let leader = &particles[(0..particles.len()).fold(0, fitter)];
        let (mut goal, mut least) = (leader.best.clone(), leader.least);
        let before = least;
        for particle in particles {
            self.fly(particle, &goal, problem, random);
            let fitness = problem.fitness(&particle.solution)?;
            if fitness <= particle.least {
                (particle.best, particle.least) =
                    (problem.coordinates(&particle.solution), fitness);
            }
            if fitness < least {
                (goal, least) = (particle.best.clone(), fitness);
            }
        }
        Ok(least < before)
    }

    fn fly<P: Problem>(
        &self,
        particle: &mut ParticleIn<P>,
        goal: &[f64],
        problem: &mut P,
        random: &mut Random,
    ) {
        let Particle { solution, position, velocity, best, .. } = particle;
        velocity.resize(position.len(), 0.0);
        for (at, (x, speed)) in position.iter_mut().zip(velocity).enumerate() {
            // Solutions may differ in their number of coordinates.
            let mut pull =
                |place: &[f64]| random.fraction() * place.get(at).map_or(0.0, |it| it - *x);
            let next =
                self.inertia * *speed + self.cognitive * pull(best) + self.social * pull(goal);
            *speed = if (*x + next).is_finite() { next } else { 0.0 };
            *x += *speed;
        }
        let before = solution.clone();
        problem.place(solution, position, random);
        // To evaluate the same solution again would tell nothing.
        if *solution == before
            && let count @ 1.. = problem.neighbours(solution)
        {
            problem.step(solution, random.below(count), random);
            *position = problem.coordinates(solution);
        }
    }
}
