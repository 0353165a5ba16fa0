// SPDX-License-Identifier: GPL-2.0

//! Rust's strings, slices and enums.
#![allow(dead_code, unused_must_use, unused_variables)]

use std::cmp::Ordering;
use std::convert::Infallible;
use std::num::NonZeroU32;

#[repr(C)]
pub struct Point {
    x: i32,
    y: i32,
}

pub struct Order {
    id: u32,
    name: String,
    sizes: Vec<u16>,
    note: Option<String>,
}

pub enum Shape {
    Empty,
    Circle(f64),
    Line(u8, u8),
    Label { text: String, size: u32 },
}

pub enum Gap {
    Never(Infallible),
    Flag(bool),
    Nothing,
}

/// The compiler can neither know the result, nor leave out a part of the argument.
fn hide<T>(value: T) -> T {
    let copy = unsafe { std::ptr::read_volatile(&value) };

    std::mem::forget(value);
    copy
}

macro_rules! traced {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[inline(never)]
        pub fn $name($($argument: $type),*) $(-> $result)? {
            $(let $argument = hide($argument);)*
            $body
        }
    )*};
}

traced! {
    fn strings(view: &str, borrowed: &String, owned: String, last: u32) {}
    fn slices(numbers: &[i32], points: &Vec<Point>, words: Vec<String>, bytes: &[u8]) {}
    fn views(words: &[&str], boxed: Box<[u16]>, text: Box<str>) {}
    fn nested(order: &Order) {}
    fn options(number: Option<u32>, text: Option<&str>, owned: Option<String>) {}
    fn niches(pointer: Option<&u8>, nonzero: Option<NonZeroU32>, truth: Option<bool>,
              order: Option<Ordering>, twice: &Option<Option<u8>>) {}
    fn results(result: &Result<String, i32>) {}
    fn shapes(all: &[Shape]) {}
    fn impossible(sure: &Result<u8, Infallible>, gap: &Gap) {}
    fn late(a: &str, b: &str, c: &str, d: &str, owned: String, last: &str) {}
    fn grow(text: &mut String) { text.push_str(" and a good deal more") }
    fn tally(number: Option<u32>, text: &str) {}
    fn make_option(n: u32) -> Option<u32> { if n > 0 { Some(n) } else { None } }
    fn make_pair(n: i64) -> Result<i64, u64> { if n > 0 { Ok(n) } else { Err(7) } }
    fn make_small(n: u8) -> Result<u16, u8> { if n > 0 { Ok(300) } else { Err(7) } }
    fn make_result(n: u32) -> Result<String, i32> { if n > 0 { Ok("x".into()) } else { Err(-2) } }
    fn make_byte(n: u8) -> Option<u8> { n.checked_sub(1) }
    fn make_float(n: u8) -> Option<f32> { if n > 0 { Some(1.5) } else { None } }
    fn make_unit(n: i8) -> Result<(), i8> { if n > 0 { Ok(()) } else { Err(-1) } }
    fn make_view(n: usize) -> &'static str { &"public|private"[..n] }
    fn make_maybe(n: usize) -> Option<&'static str> { "public".get(..n) }
    fn make_vector(n: i32) -> Vec<i32> { vec![n, n + 1] }
}

/// Rust's own convention would give each member a register.
#[inline(never)]
extern "C" fn of_c(point: Point, last: i32) -> Point {
    hide(last);
    hide(point)
}

fn main() {
    let text = |text: &str| hide(text.to_string());
    let points = vec![Point { x: 1, y: 2 }, Point { x: 3, y: 4 }];
    let label = Shape::Label { text: text("hi"), size: 9 };

    strings(hide(&"public|private"[..6]), &text("lent"), text("mine"), hide(42));
    slices(hide(&[1, -2, 3]), &points, vec![text("one"), text("")], hide(b"hi"));
    views(hide(&["a", "bc"]), hide(Box::new([5, 6])), hide("boxed".into()));
    nested(&Order { id: 7, name: text("tea"), sizes: vec![1, 2], note: Some(text("hot")) });
    options(hide(Some(3)), hide(Some("x")), Some(text("y")));
    options(hide(None), hide(None), hide(None));
    niches(hide(None), hide(NonZeroU32::new(5)), hide(Some(false)), hide(Some(Ordering::Less)),
           &Some(None));
    niches(hide(Some(&1)), hide(None), hide(None), hide(None), &Some(Some(4)));
    results(&Ok(text("x")));
    results(&Err(-2));
    shapes(hide(&[Shape::Empty, Shape::Circle(1.5), Shape::Line(1, 2), label]));
    impossible(&Ok(1), &Gap::Flag(false));
    late(hide("a"), hide("b"), hide("c"), hide("d"), text("mine"), hide("last"));
    grow(&mut text("some"));
    of_c(hide(Point { x: 1, y: 2 }), hide(3));
    for i in 0..6 {
        tally(hide(if i % 3 > 0 { Some(1) } else { None }), hide(["tea", "milk"][i % 2]));
    }
    for n in [3, 0] {
        hide(make_option(hide(n)));
        hide(make_pair(hide(n as i64)));
        hide(make_small(hide(n as u8)));
        hide(make_result(hide(n)));
        hide(make_byte(hide(n as u8)));
        hide(make_float(hide(n as u8)));
        hide(make_unit(hide(n as i8)));
        hide(make_maybe(hide(9 - 2 * n as usize)));
    }
    hide(make_view(hide(6)));
    hide(make_vector(hide(8)));
}
