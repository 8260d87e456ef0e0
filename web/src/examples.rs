//! The built-in examples. Their texts are in `examples/inputs/`.

use policy_diff_report::PerSide;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::content::Content;
use crate::inputs::Inputs;

pub struct ExampleInput {
    title: &'static str,
    form: &'static str,
    story: &'static str,
    before: &'static str,
    /// Empty when `before` holds both sides.
    after: &'static str,
}

impl ExampleInput {
    pub fn inputs(&self) -> Inputs {
        Inputs { sides: self.texts().map(|text| Content::of_text(&text.into())), ..Inputs::default() }
    }

    fn texts(&self) -> PerSide<&'static str> {
        PerSide::new(self.before, self.after)
    }
}

macro_rules! text {
    ($path:literal) => {
        include_str!(concat!("../../examples/inputs/", $path))
    };
}

static EXAMPLES: [ExampleInput; 10] = [
    ExampleInput {
        title: "One real change in the noise",
        form: "Two policies",
        story: "Nearly every line moved. One bucket is new.",
        before: text!("one-real-change/before.json"),
        after: text!("one-real-change/after.json"),
    },
    ExampleInput {
        title: "A harmless-looking wildcard",
        form: "Two policies",
        story: "What else does s3:Put* let this role do?",
        before: text!("wildcard/before.json"),
        after: text!("wildcard/after.json"),
    },
    ExampleInput {
        title: "A new path to an administrator",
        form: "Terraform source",
        story: "CI may assume one more role. Where does that lead?",
        before: text!("path-to-administrator/before.tf"),
        after: text!("path-to-administrator/after.tf"),
    },
    ExampleInput {
        title: "Two digits swapped",
        form: "Two trust policies",
        story: "A typo that trusts a stranger's account.",
        before: text!("swapped-digits/before.json"),
        after: text!("swapped-digits/after.json"),
    },
    ExampleInput {
        title: "Shuffled principals",
        form: "Terraform plan",
        story: "AWS hands the list back in another order, on every plan.",
        before: text!("shuffled-principals/plan.txt"),
        after: "",
    },
    ExampleInput {
        title: "One value against a list",
        form: "Terraform plan",
        story: "A condition value became a list of one.",
        before: text!("value-against-list/plan.txt"),
        after: "",
    },
    ExampleInput {
        title: "Whitespace only",
        form: "Terraform plan",
        story: "An update in place that updates nothing.",
        before: text!("whitespace-only/plan.txt"),
        after: "",
    },
    ExampleInput {
        title: "A recreated inline policy",
        form: "Terraform plan",
        story: "The whole policy is removed and added, to change one line.",
        before: text!("recreated-inline-policy/plan.txt"),
        after: "",
    },
    ExampleInput {
        title: "A removed boundary",
        form: "AWS CLI output",
        story: "No policy changed, and the role can do more.",
        before: text!("removed-boundary/before.json"),
        after: text!("removed-boundary/after.json"),
    },
    ExampleInput {
        title: "A tighter rewrite",
        form: "JSON against Terraform source",
        story: "Statements are merged, and one action is gone.",
        before: text!("tighter-rewrite/before.json"),
        after: text!("tighter-rewrite/after.tf"),
    },
];

/// For the first visit.
pub fn gallery(on_choose: &Callback<&'static ExampleInput>) -> Html {
    html! {
        <div class="gallery">
            for example in &EXAMPLES {
                <button onclick={on_choose.reform(move |_| example)}>
                    <strong>{ example.title }</strong>{ " " }
                    <span>{ example.story }</span>{ " " }
                    <small>{ example.form }</small>
                </button>
            }
        </div>
    }
}

pub fn menu(inputs: &Inputs, on_choose: Callback<&'static ExampleInput>) -> Html {
    let sizes = inputs.sides.as_ref().map(Content::size);
    let is_shown = |example: &ExampleInput| {
        example.texts().map(|text| text.encode_utf16().count()) == sizes && example.inputs().sides == inputs.sides
    };
    let shown = EXAMPLES.iter().position(is_shown);
    html! { <Menu {shown} {on_choose} /> }
}

#[derive(Properties, PartialEq)]
struct MenuProps {
    shown: Option<usize>,
    on_choose: Callback<&'static ExampleInput>,
}

#[component]
fn Menu(props: &MenuProps) -> Html {
    let select = use_node_ref();
    // Once the user has chosen an option, the `selected` attribute no longer moves the selection.
    use_effect_with((select.clone(), props.shown), |(select, shown)| {
        if let Some(select) = select.cast::<HtmlSelectElement>() {
            select.set_selected_index(shown.map_or(0, |index| index as i32 + 1));
        }
    });
    let onchange = props.on_choose.filter_reform(|event: Event| {
        let chosen = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
        EXAMPLES.get(usize::try_from(chosen - 1).ok()?)
    });
    html! {
        <select ref={select} aria-label="Examples" onchange={move |event| { onchange.emit(event); }}>
            <option disabled=true>{ "Examples" }</option>
            for example in &EXAMPLES {
                <option>{ example.title }</option>
            }
        </select>
    }
}
