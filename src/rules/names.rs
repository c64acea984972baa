//! The product's own vocabulary.

/// Declares an enum whose variants are written in snake case in JSON, SQL and messages alike. `example` is one
/// variant and its spelling, for the docs of an enum that is public.
macro_rules! vocabulary {
    ($(#[$meta:meta])* pub enum $name:ident $variants:tt $(example $variant:ident = $spelt:literal)?) => {
        $(#[$meta])*
        $(#[cfg_attr(doc, doc = concat!(
            "\n```\nuse relay_receiver::", stringify!($name), ";\n\nassert_eq!(\"", $spelt, "\".parse(), Ok(",
            stringify!($name), "::", stringify!($variant), "));\n```"
        ))])?
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        #[non_exhaustive]
        pub enum $name $variants

        impl $name {
            /// The name as JSON and the SQL views have it.
            $(#[doc = concat!(
                "\n```\nassert_eq!(relay_receiver::", stringify!($name), "::", stringify!($variant),
                ".as_str(), \"", $spelt, "\");\n```"
            )])?
            pub fn as_str(self) -> &'static str {
                self.into()
            }
        }
    };
}
pub(super) use vocabulary;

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
    example ReviewRequired = "review_required"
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
        /// A customer deposit is funded and does not fit the credit policy, so nothing is credited for it.
        NotAccepted,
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
    example VersionGap = "version_gap"
}

vocabulary! {
    /// Whether the right money came for an order. It has the first of these that fits.
    pub enum OrderState {
        /// Payments that came in time and are beyond doubt cover the price, or an operator accepted what came.
        Paid,
        /// It has signalled `order.paid`, and is no longer paid.
        Reversed,
        /// Enough came, but not beyond doubt; or there is money that is late, early or in the wrong token.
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
    example Underpaid = "underpaid"
}

vocabulary! {
    /// A reason for a person to look at an order. Declared in alphabetical order, as JSON lists them.
    pub enum OrderAttention {
        /// It is underpaid, and has expired or been cancelled.
        ClosedUnderpaid,
        /// More came than the price and its tolerance.
        Overpaid,
        /// A payment has its reference, but the money came more than a day before the order was placed.
        PaidEarly,
        /// Money came after the order had expired or was cancelled.
        PaidLate,
        /// The price would still be covered without one of its payments.
        PaidTwice,
        /// It would be paid, but the ledger was restored from a backup, which may lack its cancellation.
        Restoring,
        /// More payments name it than an order takes.
        TooManyPayments,
        /// It has been in review for RECEIVER_SWEEP_AFTER, and no other reason explains why.
        Unconfirmed,
        /// Money came in another token, or on another network.
        WrongToken,
    }
    example PaidLate = "paid_late"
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
            | Self::NotAccepted
            | Self::ReviewRequired
            | Self::SettlementOverdue => false,
        }
    }
}
