//! The product's own vocabulary.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

/// Declares an enum whose variants are written in snake case in JSON, SQL and messages alike.
macro_rules! vocabulary {
    ($(#[$meta:meta])* pub enum $name:ident $variants:tt) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, ToSchema, Display, EnumString, IntoStaticStr, VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        #[non_exhaustive]
        pub enum $name $variants

        impl $name {
            /// The name as JSON and the SQL views have it.
            pub fn as_str(self) -> &'static str {
                self.into()
            }
        }
    };
}

vocabulary! {
    /// What a resource is.
    pub enum Kind {
        /// A request for payment, and what became of it.
        Payment,
        /// A deposit to, or a withdrawal from, an external wallet.
        WalletTransaction,
        /// A deposit to a customer's wallet.
        CustomerDeposit,
    }
}

vocabulary! {
    /// A movement of money. None is ever inferred from another.
    pub enum FactName {
        /// Money coming in.
        Funding,
        /// Money going out.
        Settlement,
        /// The fee's share going out.
        Fee,
        /// A transfer that Relay wants reviewed.
        Transfer,
    }
}

vocabulary! {
    /// Where a movement of money stands.
    pub enum FactState {
        /// Nothing has come in.
        Unpaid,
        /// Some has come in, and some is outstanding.
        Partial,
        /// Seen on the chain, with too few confirmations.
        Confirming,
        /// It has come in.
        Funded,
        /// On its way out.
        Pending,
        /// It has gone out.
        Settled,
        /// It did not go through.
        Failed,
        /// Relay is holding it for review.
        ReviewRequired,
        /// Money is there, and Relay has not called the payment funded. It is no signal to fulfil.
        Received,
        /// It was given back.
        Refunded,
    }
}

vocabulary! {
    /// A reason for a person to look at a resource. Declared in alphabetical order, as JSON lists them.
    pub enum Attention {
        /// An amount is outstanding on a successful payment, money is there that Relay does not call funded, or more
        /// went out than came in.
        AmountsDisagree,
        /// Money came in for a payment that was closed.
        ClosedWithFunds,
        /// A fact has failed.
        Failed,
        /// The last three fetches failed.
        FetchFailing,
        /// An event about this resource could not be applied.
        HeldEvent,
        /// A fact was funded or settled and is no longer, or there is less money than there was.
        Reversed,
        /// A fact awaits review.
        ReviewRequired,
        /// Money went out that was never seen to come in.
        SettledWithoutFunding,
        /// Funded long ago, and not settled.
        SettlementOverdue,
        /// Two events of the highest version differ.
        VersionConflict,
        /// An event is missing.
        VersionGap,
    }
}

vocabulary! {
    /// Whether the right money came for an order. It has the first of these that fits.
    pub enum OrderState {
        /// Payments that came in time and are beyond doubt cover the price, or an operator accepted what came.
        Paid,
        /// It has signalled `order.paid`, and is no longer paid.
        Reversed,
        /// Enough came, but not beyond doubt; or there is money that is late or in the wrong token.
        Review,
        /// Some money came, and not enough.
        Underpaid,
        /// It was cancelled, and no money came.
        Cancelled,
        /// Its time is up, and no money came.
        Expired,
        /// No money has come yet.
        Open,
    }
}

vocabulary! {
    /// A reason for a person to look at an order. Declared in alphabetical order, as JSON lists them.
    pub enum OrderAttention {
        /// More came than the price and its tolerance.
        Overpaid,
        /// Money came after the order had expired or was cancelled.
        PaidLate,
        /// The price would still be covered without one of its payments.
        PaidTwice,
        /// More payments name it than an order takes.
        TooManyPayments,
        /// Money came in another token, or on another network.
        WrongToken,
    }
}

vocabulary! {
    /// What an entry of the books moves.
    pub enum EntryType {
        /// The funding amount rose.
        Received,
        /// It fell.
        Reversed,
        /// The settled amount changed.
        Settled,
        /// The fee's settled amount changed.
        Fees,
        /// What Relay kept of a payment changed.
        Withheld,
        /// No money, but a count: 1 when a fact comes to count and has no amount, and -1 when that ends.
        UnknownAmount,
    }
}

impl Kind {
    pub(crate) fn facts(self) -> &'static [FactName] {
        match self {
            Self::Payment | Self::WalletTransaction => &[FactName::Funding, FactName::Settlement],
            Self::CustomerDeposit => FactName::VARIANTS,
        }
    }

    /// Whether what comes in is due to go out again. A wallet transaction moves one way only.
    pub(crate) fn settles_its_funding(self) -> bool {
        self != Self::WalletTransaction
    }

    /// The kind's part of a URL.
    pub(crate) fn collection(self) -> &'static str {
        match self {
            Self::Payment => "payments",
            Self::WalletTransaction => "wallet-transactions",
            Self::CustomerDeposit => "customer-deposits",
        }
    }

    pub(crate) fn of_collection(collection: &str) -> Option<Self> {
        Self::VARIANTS
            .iter()
            .copied()
            .find(|kind| kind.collection() == collection)
    }
}

impl FactState {
    pub(crate) fn money_moved(self) -> bool {
        matches!(self, Self::Funded | Self::Settled)
    }

    /// Whether an amount in this state is money that has come in or gone out.
    pub(crate) fn has_money(self) -> bool {
        matches!(
            self,
            Self::Partial | Self::Received | Self::Funded | Self::Settled
        )
    }
}

impl Attention {
    /// Whether a payment that shows it cannot make an order paid. The other reasons are about money going out, or
    /// about what may be missing.
    pub(crate) fn holds_back_an_order(self) -> bool {
        matches!(
            self,
            Self::Reversed | Self::VersionConflict | Self::HeldEvent | Self::ClosedWithFunds
        )
    }

    /// Whether asking Relay could settle it.
    pub(crate) fn is_doubt(self) -> bool {
        match self {
            Self::AmountsDisagree
            | Self::HeldEvent
            | Self::Reversed
            | Self::SettledWithoutFunding
            | Self::VersionConflict
            | Self::VersionGap => true,
            Self::ClosedWithFunds
            | Self::Failed
            | Self::FetchFailing
            | Self::ReviewRequired
            | Self::SettlementOverdue => false,
        }
    }
}

impl FactName {
    /// Those that it can have.
    pub(crate) fn states(self) -> &'static [FactState] {
        use FactState::*;
        match self {
            Self::Funding => &[
                Unpaid,
                Partial,
                Confirming,
                Funded,
                Received,
                Refunded,
                Failed,
                ReviewRequired,
            ],
            Self::Settlement => &[Pending, Settled, Failed, ReviewRequired, Refunded],
            Self::Fee => &[Settled, ReviewRequired],
            Self::Transfer => &[ReviewRequired],
        }
    }
}
