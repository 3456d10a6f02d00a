//! Macros that implement a vector type's methods and operators with intrinsics.

/// Methods whose bodies are vector instructions.
macro_rules! methods {
    ($(fn $name:ident($($parameter:tt)*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($parameter)*) -> $output {
            // SAFETY: the processor has this type's instructions, as the head of the type's module
            // explains. A load or store goes through a slice just cut to the vector's length.
            unsafe { $body }
        }
    )*};
}

/// The operators that `Lanes` needs, from their intrinsics. The two shifts are given as the
/// expressions that shift a `register` by a `u32`.
macro_rules! operators {
    (
        $vector:ident, $and:ident, $or:ident, $xor:ident,
        |$register:ident, $by:ident| [$left:expr, $right:expr $(,)?]
    ) => {
        operators!(@ $vector: std::ops::BitAnd,
            fn bitand(self, other: Self) -> Self = Self($and(self.0, other.0)););
        operators!(@ $vector: std::ops::BitOr,
            fn bitor(self, other: Self) -> Self = Self($or(self.0, other.0)););
        operators!(@ $vector: std::ops::BitXor,
            fn bitxor(self, other: Self) -> Self = Self($xor(self.0, other.0)););
        operators!(@ $vector: std::ops::Not,
            fn not(self) -> Self = Self($xor(self.0, Self::splat(!0).0)););
        operators!(@ $vector: std::ops::Shl<u32>,
            fn shl(self, $by: u32) -> Self = { let $register = self.0; Self($left) };);
        operators!(@ $vector: std::ops::Shr<u32>,
            fn shr(self, $by: u32) -> Self = { let $register = self.0; Self($right) };);
    };
    (@ $vector:ident: $operator:ty, $($method:tt)*) => {
        impl $operator for $vector {
            type Output = Self;
            methods!($($method)*);
        }
    };
}

pub(super) use {methods, operators};
