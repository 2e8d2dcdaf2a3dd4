//! Builds the receiver of one of tokio's channels, with the messages that it will give.

use super::builder::{BuildContext, RecipeBuilder};
use super::calling::{Form, Slot};
use crate::model::{Application, Piece, Template, Type};

impl RecipeBuilder<'_> {
    /// There is none for another type, or if no message can be built.
    pub(super) fn filled_receiver(
        &mut self,
        ty: &Type,
        context: BuildContext,
    ) -> Option<Application> {
        let Type::Named { name, arguments } = ty else { return None };
        let receiver = name.strip_prefix("tokio::sync::mpsc::")?.rsplit("::").next()?;
        let (helper, channel, room, send) = match receiver {
            "Receiver" => ("receiver_of", "channel", "messages.len() + 1", "try_send"),
            "UnboundedReceiver" => ("unbounded_receiver_of", "unbounded_channel", "", "send"),
            _ => return None,
        };
        let tokio = self.speller.catalogue.libraries.get("tokio")?;
        let item = |name| Template::from(Piece::Item(tokio.item(&["sync", "mpsc", name])));
        let notation = format!(
            "fn $$<T>(messages: $(vec::Vec)<T>) -> $$<T> {{ let (sender, receiver) = $$({room}); \
             for message in messages {{ $[assert](sender.{send}(message).is_ok()); }} receiver }}"
        );
        let declaration =
            Template::new(&notation, &[&Piece::Declared.into(), &item(receiver), &item(channel)]);
        let helper = Template::declared(
            helper,
            "Gives the messages, and is then closed.",
            declaration,
            false,
        );
        let messages = Type::from_std("vec::Vec", vec![arguments.first()?.clone()]);
        let form = Form::of(
            Template::new("$$($0)", &[&helper]),
            vec![Slot::new("messages", messages, true)],
        );
        self.application(form, context).ok()
    }
}
