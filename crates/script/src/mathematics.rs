//! Replaces each function whose bits differ between platforms with that of `libm`.

use rhai::{FuncRegistration, INT, Module};

pub(crate) fn module() -> Module {
    type Unary = fn(f64) -> f64;
    let unary: [(&str, Unary); 15] = [
        ("sin", libm::sin),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("sinh", libm::sinh),
        ("cosh", libm::cosh),
        ("tanh", libm::tanh),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("atan", libm::atan),
        ("asinh", libm::asinh),
        ("acosh", libm::acosh),
        ("atanh", libm::atanh),
        ("exp", libm::exp),
        ("ln", libm::log),
        ("log", libm::log10),
    ];
    type Binary = fn(f64, f64) -> f64;
    let binary: [(&str, Binary); 4] = [
        ("atan", libm::atan2),
        ("hypot", libm::hypot),
        ("log", |x, base| libm::log(x) / libm::log(base)),
        ("**", libm::pow),
    ];
    let mut all = Module::new();
    let module = &mut all;
    for (name, function) in unary {
        FuncRegistration::new(name).set_into_module(module, move |x: f64| function(x));
    }
    for (name, function) in binary {
        FuncRegistration::new(name).set_into_module(module, move |x: f64, y: f64| function(x, y));
    }
    let power = || FuncRegistration::new("**");
    power().set_into_module(module, |x: f64, y: INT| libm::pow(x, y as f64));
    power().set_into_module(module, |x: INT, y: f64| libm::pow(x as f64, y));
    let raise = || FuncRegistration::new("**=").with_purity(false);
    raise().set_into_module(module, |x: &mut f64, y: f64| *x = libm::pow(*x, y));
    raise().set_into_module(module, |x: &mut f64, y: INT| *x = libm::pow(*x, y as f64));
    all
}
