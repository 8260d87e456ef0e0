//! AWS's action names and managed policies, as dated data. `scripts/refresh-data` rewrites it.

mod actions;
mod managed;
mod table;

use std::sync::OnceLock;

pub use actions::{Action, Actions};
pub use managed::ManagedPolicies;
pub use table::Malformed;

/// The data sets that a comparison may use. The default holds none.
#[derive(Default)]
pub struct Data {
    actions: OnDemand<Actions>,
    managed_policies: OnDemand<ManagedPolicies>,
}

/// A data set that is loaded, built in but not yet inflated, or absent.
struct OnDemand<T> {
    value: OnceLock<Option<T>>,
    source: fn() -> Option<T>,
}

impl<T> Default for OnDemand<T> {
    fn default() -> Self {
        Self::lazy(|| None)
    }
}

impl<T> OnDemand<T> {
    fn lazy(source: fn() -> Option<T>) -> Self {
        Self { value: OnceLock::new(), source }
    }

    fn get(&self) -> Option<&T> {
        self.value.get_or_init(self.source).as_ref()
    }
}

impl Data {
    /// Both sets, each inflated when first asked for.
    #[cfg(feature = "built-in")]
    pub fn built_in() -> Self {
        fn inflate(bytes: &[u8]) -> Option<String> {
            std::io::read_to_string(flate2::read::GzDecoder::new(bytes)).ok()
        }
        Self {
            actions: OnDemand::lazy(|| Actions::parse(inflate(include_bytes!("../data/actions.txt.gz"))?).ok()),
            managed_policies: OnDemand::lazy(|| {
                ManagedPolicies::parse(inflate(include_bytes!("../data/managed-policies.txt.gz"))?).ok()
            }),
        }
    }

    /// Takes the inflated text of `data/actions.txt.gz`.
    pub fn load_actions(&mut self, text: String) -> Result<(), Malformed> {
        self.actions.value = Some(Actions::parse(text)?).into();
        Ok(())
    }

    /// Takes the inflated text of `data/managed-policies.txt.gz`.
    pub fn load_managed_policies(&mut self, text: String) -> Result<(), Malformed> {
        self.managed_policies.value = Some(ManagedPolicies::parse(text)?).into();
        Ok(())
    }

    pub fn actions(&self) -> Option<&Actions> {
        self.actions.get()
    }

    pub fn managed_policies(&self) -> Option<&ManagedPolicies> {
        self.managed_policies.get()
    }
}

/// The credit and licences that must go wherever the data goes.
pub const NOTICE: &str = include_str!("../data/NOTICE.txt");
