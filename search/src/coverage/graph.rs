//! The branches of a crate, and their control dependences.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::set::{Dense, Set};

/// A site: one decision in the source. Sites are numbered from zero within a build, with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SiteId(pub u32);

/// A branch: one outcome of a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BranchId(u32);

/// A probed function, or one expansion of a probed macro. Numbered from zero within a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FunctionId(pub u32);

impl SiteId {
    /// The branch that this site takes when it comes out as `side`.
    pub fn branch(self, side: bool) -> BranchId {
        BranchId(self.0 * 2 + u32::from(side))
    }
}

impl BranchId {
    /// The site that decides this branch.
    pub fn site(self) -> SiteId {
        SiteId(self.0 / 2)
    }

    /// The outcome of the site that this branch stands for.
    pub fn side(self) -> bool {
        self.0 % 2 == 1
    }
}

/// What a site stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SiteKind {
    /// The start of a function, whose only outcome is true.
    Entry,
    /// A decision with two branches.
    Condition,
    /// The start of a `match`. It is no goal, but shows that the arms were in reach.
    Match,
    /// An arm of a `match`. Its only outcome is true, and its one parent is the `Match`.
    Arm,
    /// A decision whose outcomes are not goals, but are steps towards a goal.
    Guide,
    /// An implicit check, which is true if it fails. Only the search for failures aims at that.
    Check,
    /// The body of a closure, or an alternative of a pattern. Its only outcome is true, which is a
    /// goal, but is not counted among the branches of the code.
    Region,
    /// No decision: an operator, or code that `cfg` removed.
    Absent,
}

/// Something that a run has to do for a flag to get a value.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Cause {
    /// The run takes the branch.
    Take(BranchId),
    /// The run never takes the branch.
    Avoid(BranchId),
}

/// The ways in which a flag becomes false, and true. A way needs all of its causes.
pub type Causes = [Vec<Vec<Cause>>; 2];

impl Cause {
    pub(crate) fn branch(self) -> BranchId {
        let (Self::Take(branch) | Self::Avoid(branch)) = self;
        branch
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Site {
    kind: SiteKind,
    function: FunctionId,
    parents: Vec<BranchId>,
    causes: Causes,
}

/// The control dependence graph of a build. The sites of a function are adjacent, and start with
/// its entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    sites: Vec<Site>,
    functions: Vec<Range<u32>>,
    /// The true branches of the sites that have causes.
    flags: BranchSet,
}

impl Graph {
    /// Adds a function, given each site's kind and parents.
    ///
    /// A site is reached if any one of its parents is taken. A parent is given as the index of an
    /// earlier site of the function, and a side.
    pub fn add_function(
        &mut self,
        sites: impl IntoIterator<Item = (SiteKind, Vec<(u32, bool)>)>,
    ) -> FunctionId {
        let function = FunctionId(self.functions.len() as u32);
        let first = self.sites.len() as u32;
        self.sites.extend(sites.into_iter().map(|(kind, parents)| {
            let parents = parents.into_iter().map(|(at, side)| SiteId(first + at).branch(side));
            Site { kind, function, parents: parents.collect(), causes: Causes::default() }
        }));
        self.functions.push(first..self.sites.len() as u32);
        function
    }

    /// Marks a site as a flag, and records what decides the `bool` that it tests.
    pub fn explain(&mut self, site: SiteId, causes: Causes) {
        self.sites[site.0 as usize].causes = causes;
        self.flags.extend([site.branch(true)]);
    }

    pub(crate) fn causes(&self, site: SiteId) -> &Causes {
        &self.sites[site.0 as usize].causes
    }

    #[inline]
    pub(crate) fn is_flag(&self, site: SiteId) -> bool {
        self.flags.contains(site.branch(true))
    }

    /// The arms of the `match` that starts at a site, and their alternatives.
    pub(crate) fn arms(&self, start: SiteId) -> impl Iterator<Item = SiteId> {
        let sites = self
            .sites_of(self.function(start))
            .take_while(move |_| self.kind(start) == SiteKind::Match);
        sites.filter(move |&arm| self.start_of_match(arm) == Some(start.branch(true)))
    }

    /// For an arm or an alternative of its pattern, the start of the `match`.
    pub(crate) fn start_of_match(&self, arm: SiteId) -> Option<BranchId> {
        let is_an_arm = matches!(self.kind(arm), SiteKind::Arm | SiteKind::Region);
        let parent = self.parents(arm).first().copied();
        parent.filter(|parent| is_an_arm && self.kind(parent.site()) == SiteKind::Match)
    }

    /// What a site stands for.
    pub fn kind(&self, site: SiteId) -> SiteKind {
        self.sites[site.0 as usize].kind
    }

    /// The function that a site is in.
    pub fn function(&self, site: SiteId) -> FunctionId {
        self.sites[site.0 as usize].function
    }

    /// The goal of calling a function at all.
    pub fn entry(&self, function: FunctionId) -> BranchId {
        SiteId(self.functions[function.0 as usize].start).branch(true)
    }

    /// A function's entry, and then each of its branches.
    pub fn goals(&self, function: FunctionId) -> impl Iterator<Item = BranchId> {
        let branches = self.sites_of(function).flat_map(|s| [s.branch(true), s.branch(false)]);
        branches.filter(|&branch| self.is_goal(branch))
    }

    /// Those of a function's [`goals`](Self::goals) that a report counts.
    pub fn counted(&self, function: FunctionId) -> impl Iterator<Item = BranchId> {
        self.goals(function).filter(|&goal| self.is_counted(goal))
    }

    pub(crate) fn sites_of(&self, function: FunctionId) -> impl Iterator<Item = SiteId> + use<> {
        self.functions[function.0 as usize].clone().map(SiteId)
    }

    /// Whether a test should cover the branch.
    pub fn is_goal(&self, branch: BranchId) -> bool {
        match self.kind(branch.site()) {
            SiteKind::Condition => true,
            SiteKind::Entry | SiteKind::Arm | SiteKind::Region => branch.side(),
            SiteKind::Match | SiteKind::Guide | SiteKind::Check | SiteKind::Absent => false,
        }
    }

    /// Whether the branch is a goal that a report counts.
    pub fn is_counted(&self, branch: BranchId) -> bool {
        self.is_goal(branch) && self.kind(branch.site()) != SiteKind::Region
    }

    /// Whether the branch is the failure of an implicit check.
    pub(crate) fn is_check(&self, branch: BranchId) -> bool {
        branch.side() && self.kind(branch.site()) == SiteKind::Check
    }

    /// Whether the branch is a goal, a step towards a goal, or a failure to aim at.
    pub(crate) fn is_objective(&self, branch: BranchId) -> bool {
        self.is_goal(branch) || self.is_check(branch) || self.kind(branch.site()) == SiteKind::Guide
    }

    pub(crate) fn parents(&self, site: SiteId) -> &[BranchId] {
        &self.sites[site.0 as usize].parents
    }

    /// How many sites there are.
    #[inline]
    pub fn site_count(&self) -> usize {
        self.sites.len()
    }
}

/// A set of branches.
pub type BranchSet = Set<BranchId>;

impl Dense for BranchId {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}
