//! The panel for a team's forbid rules.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::options::Options;
use crate::settings::Panel;

const EXAMPLES: [(&str, &str); 3] = [
    ("No IAM writes", include_str!("../../examples/forbid/no-iam-writes.json")),
    ("Only our accounts", include_str!("../../examples/forbid/only-our-accounts.json")),
    ("No reading of one bucket", include_str!("../../examples/forbid/no-reading-payroll.json")),
];

pub fn view(options: &Options, on_edit: &Callback<Options>, on_done: Callback<MouseEvent>) -> Html {
    let base = options.clone();
    let set = on_edit.reform(move |forbid: String| Options { forbid, ..base.clone() });
    let oninput = set.reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value());
    html! {
        <Panel label="Forbid rules">
            <div class="starts">
                <p class="muted">{ "An IAM policy. No one may newly gain a request that its statements match. Start from:" }</p>
                for (name, text) in EXAMPLES {
                    <button onclick={set.reform(move |_| text.to_owned())}>{ name }</button>
                }
            </div>
            <textarea aria-label="Forbid policy" rows="8" spellcheck="false" value={options.forbid.clone()} {oninput} />
            <button onclick={on_done}>{ "Done" }</button>
        </Panel>
    }
}
