//! The rules of moving and borrowing, on a ledger whose guards borrow it and whose tickets are `Copy`.

use super::*;
use crate::model::TypeRecipeId;

const NAMES: [&str; 8] = ["new", "begin", "add", "keep", "issue", "redeem", "merge", "total"];

fn operations() -> Operations {
    let ty = |id, ownership| VariableType { id: TypeRecipeId(id), ownership };
    let ledger = ty(0, Ownership::default());
    let guard = ty(1, Ownership { borrows: true, ..Ownership::default() });
    let ticket = ty(2, Ownership { is_copy: true, ..Ownership::default() });
    let signatures: [(&[_], &[_]); 8] = [
        (&[], &[ledger]),
        (&[(ledger, Access::Mutable)], &[guard]),
        (&[(guard, Access::Mutable)], &[]),
        (&[(guard, Access::Moved)], &[]),
        (&[(ledger, Access::Mutable)], &[ticket]),
        (&[(ledger, Access::Mutable), (ticket, Access::Moved)], &[]),
        (&[(ledger, Access::Mutable), (ledger, Access::Moved)], &[]),
        (&[(ledger, Access::Shared)], &[]),
    ];
    let all = signatures.into_iter().enumerate().map(|(call, (operands, results))| Operation {
        action: Action::Call { call, variation: 0 },
        operands: operands.iter().map(|&(ty, access)| Some(Operand { ty, access })).collect(),
        results: results.into(),
    });
    Operations { all: all.collect(), ..Operations::default() }
}

/// The scenario for these statements between `new` and `total`. Each takes the newest variables.
fn resolved(statements: &str) -> String {
    let operations = operations();
    let ids = (0..NAMES.len()).map(OperationId).collect();
    let vocabulary =
        Vocabulary { openings: vec![vec![OperationId(0)]], statements: ids, last: OperationId(7) };
    let arguments = |at: usize| Value::List(vec![Value::Int(0); operations.all[at].operands.len()]);
    let choice = |name: &str| {
        let at = NAMES.iter().position(|known| *known == name).unwrap();
        Value::Variant(at, Box::new(arguments(at)))
    };
    let statements = Value::List(statements.split(' ').map(choice).collect());
    let input = Value::List(vec![Value::List(vec![choice("new")]), statements, arguments(7)]);
    let Scenario { earlier, last } = Scenario::resolve(&operations, &vocabulary, &input).unwrap();
    let show = |statement| match statement {
        Statement::Drop(Variable(at)) => format!("drop({at})"),
        Statement::Run(Run { operation, variables, results, .. }) => {
            let Action::Call { call, .. } = operation.action else { panic!("all are calls") };
            let taken: Vec<_> = variables.iter().flatten().map(|one| one.0.to_string()).collect();
            let bound: String = results.iter().map(|one| format!("{}=", one.0)).collect();
            format!("{bound}{}({})", NAMES[call], taken.join(","))
        }
    };
    earlier.into_iter().chain([Statement::Run(last)]).map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_guard_is_dropped_before_its_owner_is_used_again() {
    assert_eq!(
        resolved("begin add begin add"),
        "0=new() 1=begin(0) add(1) drop(1) 2=begin(0) add(2) drop(2) total(0)"
    );
}

#[test]
fn a_moved_variable_is_gone() {
    assert_eq!(resolved("begin keep add keep"), "0=new() 1=begin(0) keep(1) total(0)");
}

#[test]
fn a_copy_can_be_used_twice_and_is_not_bound_unless_it_is_used() {
    assert_eq!(
        resolved("issue redeem redeem issue"),
        "0=new() 1=issue(0) redeem(0,1) redeem(0,1) issue(0) total(0)"
    );
}

#[test]
fn one_statement_cannot_change_and_move_the_same_variable() {
    assert_eq!(resolved("merge"), "0=new() total(0)");
    assert_eq!(resolved("new merge"), "0=new() 1=new() merge(1,0) total(1)");
}

#[test]
fn an_opening_that_nothing_uses_is_left_out() {
    assert_eq!(resolved("new"), "1=new() total(1)");
}
