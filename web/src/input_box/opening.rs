//! Reading a chosen or dropped file or folder, with its progress.

use wasm_bindgen::prelude::*;
use yew::prelude::*;

use super::{InputBox, Msg, Props};
use crate::host::settle;
use crate::words::{count, grouped};

#[derive(Default)]
pub enum Opening {
    #[default]
    Idle,
    /// The total is 0 while the files are still being listed.
    Reading {
        done: usize,
        total: usize,
    },
    Failed(String),
}

/// Takes a `FileList` or a `DataTransfer`, at once: the browser empties both after the event.
pub fn starts(ctx: &Context<InputBox>) -> Callback<JsValue> {
    let (link, host, side) = (ctx.link().clone(), ctx.props().host.clone(), ctx.props().side);
    Callback::from(move |picked: JsValue| {
        link.send_message(Msg::Opening(Opening::Idle));
        let progress = link.callback(Msg::Opening);
        let progress =
            Closure::<dyn Fn(usize, usize)>::new(move |done, total| progress.emit(Opening::Reading { done, total }));
        let opening = host.read_files(&side.to_string(), &picked, &progress);
        link.send_future_batch(async move {
            let opened = settle(opening).await;
            drop(progress);
            match opened {
                Ok(held) => (!held.is_undefined()).then(|| Msg::Opened(Some(held.unchecked_into()).into())),
                Err(problem) => Some(Msg::Opening(Opening::Failed(problem))),
            }
        });
    })
}

pub fn cancel(props: &Props) {
    props.host.cancel(&props.side.to_string());
}

/// Claims a drag that carries files, which the browser would otherwise open in place of the page.
pub fn dragged(event: &DragEvent) -> Option<JsValue> {
    let transfer = event.data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))?;
    event.prevent_default();
    Some(transfer.into())
}

impl Opening {
    pub fn view(&self, ctx: &Context<InputBox>) -> Html {
        match *self {
            Self::Idle => Html::default(),
            Self::Failed(ref problem) => html! { <p class="file-problem" role="alert">{ problem }</p> },
            Self::Reading { done, total } => {
                let (words, value) = match total {
                    0 => (format!("Found {}…", count(done, "file")), None),
                    _ => (format!("Read {} of {}", grouped(done), count(total, "file")), Some(done.to_string())),
                };
                html! {
                    <div class="reading">
                        <progress aria-label="Reading files" max={total.max(1).to_string()} {value} />
                        <span>{ words }</span>
                        <button onclick={ctx.link().callback(|_| Msg::Cancel)}>{ "Cancel" }</button>
                    </div>
                }
            }
        }
    }
}
