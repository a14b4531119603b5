//! Macros that declare a wire type once, for both games and the gateway.
//!
//! Outside this crate, nobody can build a `non_exhaustive` struct, or match a `non_exhaustive` enum
//! without a wildcard. The gateway must do both. So these macros also make a plain twin of each
//! type, which has the same members and is exhaustive. The twins are hidden, and are not public
//! API.

/// Declares structs that the server sends, each as `pub struct Name as PlainName { .. }`.
///
/// `PlainName { .. }.build()` makes a `Name`.
macro_rules! wire_structs {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident as $twin:ident {
            $($(#[$field_attribute:meta])* pub $field:ident: $type:ty,)*
        }
    )*) => {$(
        $(#[$attribute])*
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_attribute])* pub $field: $type,)*
        }

        #[doc(hidden)]
        pub struct $twin {
            $(pub $field: $type,)*
        }

        impl $twin {
            pub fn build(self) -> $name {
                $name { $($field: self.$field,)* }
            }
        }
    )*};
}

/// Declares enums that the server matches on, each as `pub enum Name as PlainName { .. }`.
///
/// `name.into_plain()` gives a `PlainName`. A variant that wraps a struct is written
/// `Variant(name: Type)`.
macro_rules! wire_enums {
    ($(
        $(#[$attribute:meta])*
        pub enum $name:ident as $twin:ident {$(
            $(#[$variant_attribute:meta])*
            $variant:ident
            $({ $($(#[$field_attribute:meta])* $field:ident: $type:ty),* $(,)? })?
            $(($inner:ident: $inner_type:ty))?,
        )*}
    )*) => {$(
        $(#[$attribute])*
        #[non_exhaustive]
        pub enum $name {$(
            $(#[$variant_attribute])*
            $variant $({ $($(#[$field_attribute])* $field: $type,)* })? $(($inner_type))?,
        )*}

        #[doc(hidden)]
        pub enum $twin {
            $($variant $({ $($field: $type,)* })? $(($inner_type))?,)*
        }

        impl $name {
            #[doc(hidden)]
            pub fn into_plain(self) -> $twin {
                match self {
                    $($name::$variant $({ $($field,)* })? $(($inner))? => {
                        $twin::$variant $({ $($field,)* })? $(($inner))?
                    })*
                }
            }
        }
    )*};
}

/// Declares `Command`, in three groups by who may give a command: `both`, `pilot` and `operator`.
///
/// Each group gets its own twin, and `Command::into_plain` sorts a command into its group. A
/// command that an operator may give may end in `keyed by { key: String }`, or the same with an `Option`. That
/// field is the command's idempotency key, which `Command::idempotency_key` returns.
macro_rules! commands {
    (
        $(#[$attribute:meta])*
        pub enum Command {
            both {$(
                $(#[$both_attribute:meta])*
                $both:ident {
                    $($(#[$both_field_attribute:meta])* $both_field:ident: $both_type:ty,)*
                } $(keyed by { $(#[$both_key_attribute:meta])* $both_key:ident: $both_key_type:ty, })?,
            )*}
            pilot {$(
                $(#[$pilot_attribute:meta])*
                $pilot:ident {
                    $($(#[$pilot_field_attribute:meta])* $pilot_field:ident: $pilot_type:ty,)*
                },
            )*}
            operator {$(
                $(#[$operator_attribute:meta])*
                $operator:ident {
                    $($(#[$operator_field_attribute:meta])* $operator_field:ident: $operator_type:ty,)*
                } $(keyed by { $(#[$key_attribute:meta])* $key:ident: $key_type:ty $(,)? })?,
            )*}
        }
    ) => {
        $(#[$attribute])*
        #[non_exhaustive]
        pub enum Command {
            $(
                $(#[$both_attribute])*
                $both {
                    $($(#[$both_field_attribute])* $both_field: $both_type,)*
                    $($(#[$both_key_attribute])* $both_key: $both_key_type,)?
                },
            )*
            $(
                $(#[$pilot_attribute])*
                $pilot { $($(#[$pilot_field_attribute])* $pilot_field: $pilot_type,)* },
            )*
            $(
                $(#[$operator_attribute])*
                $operator {
                    $($(#[$operator_field_attribute])* $operator_field: $operator_type,)*
                    $($(#[$key_attribute])* $key: $key_type,)?
                },
            )*
        }

        #[doc(hidden)]
        pub enum PlainCommand {
            Both(CommandOfBoth),
            Pilot(CommandOfPilot),
            Operator(CommandOfOperator),
        }

        #[doc(hidden)]
        #[allow(clippy::large_enum_variant)]
        pub enum CommandOfBoth {
            $($both { $($both_field: $both_type,)* },)*
        }

        #[doc(hidden)]
        pub enum CommandOfPilot {
            $($pilot { $($pilot_field: $pilot_type,)* },)*
        }

        #[doc(hidden)]
        pub enum CommandOfOperator {
            $($operator { $($operator_field: $operator_type,)* },)*
        }

        impl Command {
            /// The variants that only a pilot may give.
            #[doc(hidden)]
            pub const OF_PILOT: &[&str] = &[$(stringify!($pilot)),*];

            #[doc(hidden)]
            pub fn into_plain(self) -> PlainCommand {
                match self {
                    $(Command::$both { $($both_field,)* .. } => {
                        PlainCommand::Both(CommandOfBoth::$both { $($both_field,)* })
                    })*
                    $(Command::$pilot { $($pilot_field,)* } => {
                        PlainCommand::Pilot(CommandOfPilot::$pilot { $($pilot_field,)* })
                    })*
                    $(Command::$operator { $($operator_field,)* .. } => {
                        PlainCommand::Operator(CommandOfOperator::$operator { $($operator_field,)* })
                    })*
                }
            }

            #[doc(hidden)]
            pub fn idempotency_key(&self) -> Option<&String> {
                match self {
                    $(Command::$both { $($both_key,)? .. } => None $(.or(Option::from($both_key)))?,)*
                    $(Command::$pilot { .. } => None,)*
                    $(Command::$operator { $($key,)? .. } => None $(.or(Option::from($key)))?,)*
                }
            }
        }
    };
}

/// Declares the components of `Entity`, each as `name: Type` or `name: Type where shown to [..]`.
///
/// The list has the stances, besides `Own`, at which a pilot sees the component. The macro also
/// makes `COMPONENTS`, from which the gateway takes each component's name, type and visibility.
macro_rules! entity {
    ($(
        $(#[$attribute:meta])*
        $component:ident: $type:ty $(where shown to [$($stance:ident),*])?,
    )*) => {
        /// A thing in a view, as an id and some components.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub struct Entity {
            pub id: String,
            $(
                $(#[$attribute])*
                #[serde(default, skip_serializing_if = "Option::is_none")]
                pub $component: Option<$type>,
            )*
        }

        impl Entity {
            /// Takes on the components that a change has.
            pub fn update(&mut self, change: &Entity) {
                $(if change.$component.is_some() {
                    self.$component.clone_from(&change.$component);
                })*
            }
        }

        #[doc(hidden)]
        pub struct ComponentDeclarations {
            $(pub $component: ComponentDeclaration<$type>,)*
        }

        #[doc(hidden)]
        pub const COMPONENTS: ComponentDeclarations = ComponentDeclarations {$(
            $component: ComponentDeclaration::new(
                stringify!($component),
                StanceSet::of(&[Stance::Own $($(, Stance::$stance)*)?]),
            ),
        )*};
    };
}

pub(crate) use {commands, entity, wire_enums, wire_structs};
