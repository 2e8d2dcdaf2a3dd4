//! The algorithms, the campaign and the shrinker, on functions that are probed by hand.

use sbst_search::*;

type Subject = fn(&[i128], &mut Run);

/// Records a comparison whose operands are `gap` apart.
fn decide(run: &mut Run, site: u32, outcome: bool, gap: i128) -> bool {
    let taken = [u32::from(!outcome), u32::from(outcome)];
    run.hits.push(Hit {
        site: SiteId(site),
        taken,
        distance: Distance::new(gap.unsigned_abs() + 1, 0),
    });
    outcome
}

fn classify(input: &[i128], run: &mut Run) {
    let &[x, y] = input else { panic!("two arguments") };
    let _ = decide(run, 1, x > 100, x - 100) && decide(run, 2, y == x - 50, y - x + 50);
}

fn impossible(input: &[i128], run: &mut Run) {
    let _ = decide(run, 1, input[0] > 100, input[0] - 100) && decide(run, 2, false, 0);
}

/// Calls a subject and counts the calls. It logs no operands, so only distances guide the search.
struct Direct(Subject, u64);

impl Executor for Direct {
    fn execute(&mut self, input: &[u128], run: &mut Run, _: Ask) -> Result<(), Stop> {
        *run = Run::default();
        decide(run, 0, true, 0);
        self.0(&input.iter().map(|&word| word as i128).collect::<Vec<_>>(), run);
        self.1 += 1;
        Ok(())
    }
}

fn integers(problem: &Problem, input: &Value) -> Vec<i128> {
    let mut words = Vec::new();
    problem.grammar.encode(problem.targets[0].input, input, &mut words);
    words.into_iter().map(|word| word as i128).collect()
}

/// Two nested conditions over two integers.
fn problem(range: IntRange, seeding: bool) -> Problem {
    let mut graph = Graph::default();
    let mut grammar = Grammar::default();
    let function = graph.add_function([
        (SiteKind::Entry, vec![]),
        (SiteKind::Condition, vec![(0, true)]),
        (SiteKind::Condition, vec![(1, true)]),
    ]);
    let int = grammar.add(Shape::Int(range));
    let input = grammar.add(Shape::Record(vec![int, int]));
    let target =
        Target { salt: 0, input, functions: vec![function], literals: Constants::default() };
    Problem { graph, grammar, targets: vec![target], seeding, ..Problem::default() }
}

fn uniform() -> Problem {
    problem(IntRange::of(true, 32), false)
}

const UNTIL_STALLED: Budget = Budget { evaluations: None, until_stalled: true };

/// The archive, and how often the subject really ran. Each round goes through bytes, as it does
/// between processes.
fn search(
    problem: &Problem,
    subject: Subject,
    algorithm: Algorithm,
    seed: u64,
    budget: Budget,
) -> (Archive, u64) {
    let mut campaign = Campaign::new(problem, algorithm, seed, budget);
    let mut executor = Direct(subject, 0);
    while let Some(wave) = Some(campaign.next_wave()).filter(|wave| !wave.is_empty()) {
        for round in wave {
            let round: Round = postcard::from_bytes(&postcard::to_stdvec(&round).unwrap()).unwrap();
            campaign.merge(round.run(problem, &mut executor));
        }
    }
    assert_eq!(campaign.evaluations(), executor.1);
    (campaign.finish().remove(0), executor.1)
}

#[test]
fn distances_alone_guide_the_search_to_an_equality() {
    for algorithm in Algorithm::ALL.into_iter().filter(|one| *one != Algorithm::Random) {
        for seed in 1..=30 {
            let (archive, _) = search(&uniform(), classify, algorithm, seed, UNTIL_STALLED);
            assert_eq!(archive.covered().count(), 5, "{algorithm:?} with seed {seed}");
        }
    }
}

#[test]
fn uniform_random_search_misses_the_equality() {
    let (archive, _) = search(&uniform(), classify, Algorithm::Random, 1, UNTIL_STALLED);
    assert_eq!(archive.covered().count(), 4);
}

#[test]
fn the_evaluations_are_spent_exactly_and_repeatably() {
    let problem = problem(IntRange::of(true, 32), true);
    let budget = Budget { evaluations: Some(1234), until_stalled: false };
    for algorithm in Algorithm::ALL {
        let [first, second] = [(); 2].map(|()| search(&problem, impossible, algorithm, 7, budget));
        assert_eq!(first.1, 1234);
        assert_eq!(format!("{first:?}"), format!("{second:?}"));
    }
}

#[test]
fn bounds_hold_and_a_missed_goal_has_a_closest_input() {
    let whole = IntRange::of(true, 32);
    let [min, max] = [-5i128, 60].map(|end| whole.ordinal(end.into()).unwrap());
    let problem = problem(IntRange { min, max, ..whole }, true);
    let bounded: Subject = |input, run| {
        assert!(input.iter().all(|n| (-5..=60).contains(n)), "{input:?}");
        classify(input, run);
    };
    let budget = Budget { evaluations: Some(20_000), until_stalled: false };
    let (archive, _) = search(&problem, bounded, Algorithm::Auto, 1, budget);
    let closest = archive.closest(&problem.graph, SiteId(2).branch(true)).unwrap();
    assert_eq!(closest.fitness, Fitness { level: 1, distance: Distance::new(41, 0) });
    assert_eq!(closest.input[0], 60);
}

#[test]
fn a_passing_input_replaces_a_failing_one() {
    let mostly_fails: Subject = |input, run| {
        classify(input, run);
        run.failure = (input[0] > 1000).then_some(FailureId(9));
    };
    let problem = problem(IntRange::of(true, 32), true);
    let (archive, _) = search(&problem, mostly_fails, Algorithm::Auto, 3, UNTIL_STALLED);
    assert_eq!((archive.covered().count(), archive.failures().count()), (5, 1));
}

#[test]
fn related_numbers_shrink_together() {
    let problem = uniform();
    let value = |n: i128| Value::Int(IntRange::of(true, 32).ordinal(n.into()).unwrap());
    let input = Value::List(vec![value(1_900_000_050), value(1_900_000_000)]);
    let shrunk = shrink(&problem.grammar, problem.targets[0].input, input, &mut |input| {
        let n = integers(&problem, input);
        Ok(n[0] > 100 && n[1] == n[0] - 50)
    });
    assert_eq!(integers(&problem, &shrunk), [101, 51]);
}

#[test]
fn equal_strings_shrink_together() {
    let mut grammar = Grammar::default();
    let item = grammar.add(Shape::Int(IntRange::CHAR));
    let text = grammar.add(Shape::List { item, min: 0, max: 99 });
    let pair = grammar.add(Shape::Record(vec![text, text]));
    let twice = |text: &str| {
        Value::List(vec![Value::List(text.chars().map(|c| Value::Int(c.into())).collect()); 2])
    };
    let shrunk = shrink(&grammar, pair, twice("x\u{10ffff}!?z"), &mut |input| {
        Ok(input.items()[0] == input.items()[1] && input.items()[0].items().len() >= 2)
    });
    assert_eq!(shrunk, twice("aa"));
}

#[test]
fn few_tests_are_chosen_and_failing_ones_only_where_needed() {
    let cover = |site, side| Goal::Cover(SiteId(site).branch(side));
    let goals = [cover(1, true), cover(2, false), cover(2, true)];
    let candidate = |count: usize, rank| Candidate {
        own: goals[..count].into(),
        others: vec![],
        rank,
        weight: 1,
    };
    assert_eq!(
        choose_tests(&[
            candidate(3, Rank::Fails),
            candidate(1, Rank::Plain),
            candidate(2, Rank::Plain)
        ]),
        [
            Choice { candidate: 0, goals: goals[2..].into() },
            Choice { candidate: 2, goals: goals[..2].into() }
        ]
    );
}

#[test]
fn two_short_tests_are_chosen_over_one_that_is_much_longer() {
    let candidate = |kills: &[u32], weight| {
        let own = kills.iter().map(|&number| Goal::Kill(MutantId(number))).collect();
        Candidate { own, others: vec![], rank: Rank::Plain, weight }
    };
    let chosen = |weight| {
        let choices =
            choose_tests(&[candidate(&[1, 2], weight), candidate(&[1], 10), candidate(&[2], 10)]);
        choices.iter().map(|choice| choice.candidate).collect::<Vec<_>>()
    };
    assert_eq!([chosen(15), chosen(50)], [vec![0], vec![1, 2]]);
}

/// Mutant 1 differs only at `x == 700`, and shows only if `y` is odd. Mutant 2 never shows.
struct Boundary(u64);

impl Examiner for Boundary {
    fn survey(&mut self, input: &[u128], reached: &mut Vec<(MutantId, Gap)>) -> Result<(), Stop> {
        self.0 += 1;
        *reached = vec![
            (MutantId(1), Gap((input[0] as i128).abs_diff(700) as u32)),
            (MutantId(2), Gap::INFECTED),
        ];
        Ok(())
    }

    fn kills(&mut self, input: &[u128], mutant: MutantId) -> Result<bool, Stop> {
        Ok(mutant == MutantId(1) && input[0] == 700 && input[1] % 2 == 1)
    }

    fn effort(&self) -> u64 {
        self.0
    }
}

#[test]
fn the_mutant_search_follows_the_gap_to_a_kill_and_gives_up_on_an_equivalent_mutant() {
    let problem = problem(IntRange::of(true, 32), true);
    for seed in 1..=10 {
        let (archive, _) = search(&problem, classify, Algorithm::Auto, seed, UNTIL_STALLED);
        let archives = [archive];
        let mut mutant_search =
            MutantSearch::new(&problem, &archives, seed, None, MutantSet::default(), &|_| None);
        while let Some(wave) = Some(mutant_search.next_wave()).filter(|wave| !wave.is_empty()) {
            wave.into_iter()
                .for_each(|job| mutant_search.merge(job.run(&problem, &mut Boundary(0))));
        }
        let (kills, alive) = mutant_search.finish();
        assert_eq!(
            kills.iter().map(|kill| (kill.mutant, kill.input[0])).collect::<Vec<_>>(),
            [(MutantId(1), 700)]
        );
        assert_eq!(Vec::from_iter(alive), [MutantId(2)]);
    }
}

/// Checks each input against its grammar, and makes up a trace that keeps the archive changing.
struct Checking<'a>(&'a Problem);

fn is_valid(grammar: &Grammar, shape: ShapeId, value: &Value) -> bool {
    match (&grammar[shape], value) {
        (Shape::Int(range), Value::Int(n)) => {
            (range.min..=range.max).contains(n)
                && (range.kind != IntKind::Char || char::from_u32(*n as u32).is_some())
        }
        (Shape::Float(range), Value::Float(x)) => (range.min..=range.max).contains(x),
        (Shape::List { item, min, max }, Value::List(items)) => {
            (*min..=*max).contains(&items.len())
                && items.iter().all(|one| is_valid(grammar, *item, one))
        }
        (Shape::Record(shapes), Value::List(fields)) => {
            shapes.iter().zip(fields).all(|(shape, field)| is_valid(grammar, *shape, field))
        }
        (Shape::Variants(shapes), Value::Variant(index, contents)) => {
            is_valid(grammar, shapes[*index], contents)
        }
        _ => false,
    }
}

impl Executor for Checking<'_> {
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop> {
        let grammar = &self.0.grammar;
        let shape = self.0.targets[0].input;
        let value = grammar.decode(shape, input);
        let mut again = Vec::new();
        grammar.encode(shape, &value, &mut again);
        assert!(again == input && is_valid(grammar, shape, &value), "{input:?}");
        let sum = input.iter().fold(0, |sum: i128, &word| sum.wrapping_add(word as i128));
        *run = Run::default();
        let _ = decide(run, 0, true, 0)
            && decide(run, 1, sum % 3 != 0, 1)
            && decide(run, 2, false, 1 + (sum % 977).abs());
        if let Some(log) = ask.log {
            let word = input[sum.unsigned_abs() as usize % input.len()];
            let middle = input.len() / 2;
            log.clear();
            log.integers(SiteId(1), Split::Less, sum % 3, 1);
            log.integers(SiteId(2), Split::Equal, word as i128, sum);
            log.floats(SiteId(2), Split::Greater, f64::from_bits(word as u64), sum as f64);
            log.sequences(
                SiteId(2),
                input[middle..].iter().take(2).copied(),
                input[..middle].iter().take(5).copied(),
            );
        }
        Ok(())
    }
}

#[test]
fn every_input_of_every_algorithm_follows_its_grammar() {
    let mut problem = problem(IntRange::of(true, 128), true);
    let grammar = &mut problem.grammar;
    let small = IntRange { min: (1 << 127) - 3, max: (1 << 127) + 90, kind: IntKind::Signed };
    let numbers = [
        IntRange::CHAR,
        IntRange::of(false, 8),
        IntRange::of(false, 128),
        IntRange::of(true, 128),
        small,
    ]
    .map(|range| grammar.add(Shape::Int(range)));
    let ratio = grammar.add(Shape::Float(FloatRange { min: -0.5, max: 8.0, single: true }));
    let [text, bytes, array] = [(0, 0, 9), (1, 0, 300), (4, 3, 3)]
        .map(|(at, min, max)| grammar.add(Shape::List { item: numbers[at], min, max }));
    let calls = [vec![], vec![text, ratio], vec![ratio, array, numbers[2]]]
        .map(|fields| grammar.add(Shape::Record(fields)));
    let call = grammar.add(Shape::Variants(calls.into()));
    let [steps, pair] =
        [(0, 6), (2, 2)].map(|(min, max)| grammar.add(Shape::List { item: call, min, max }));
    problem.targets[0].input =
        grammar.add(Shape::Record(vec![numbers[3], steps, bytes, pair, numbers[4]]));
    problem.literals =
        ["wörd".into(), Constant::Integer((-70_000i128).into()), Constant::Float(1e300)]
            .into_iter()
            .collect();
    for algorithm in Algorithm::ALL {
        let evaluations = Some(if algorithm == Algorithm::Auto { 150_000 } else { 10_000 });
        let mut campaign =
            Campaign::new(&problem, algorithm, 5, Budget { evaluations, until_stalled: false });
        while let Some(wave) = Some(campaign.next_wave()).filter(|wave| !wave.is_empty()) {
            wave.into_iter()
                .for_each(|round| campaign.merge(round.run(&problem, &mut Checking(&problem))));
        }
    }
}
