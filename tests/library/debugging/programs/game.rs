// Rust's names and enums. It does without `core`, of which no build for the GBA is distributed.
#![feature(no_core, lang_items, auto_traits)]
#![allow(internal_features, dead_code)]
#![no_core]
#![no_main]

#[lang = "pointee_sized"]
pub trait PointeeSized {}
#[lang = "meta_sized"]
pub trait MetaSized: PointeeSized {}
#[lang = "sized"]
pub trait Sized: MetaSized {}
#[lang = "copy"]
pub trait Copy {}
impl Copy for i32 {}
#[lang = "freeze"]
unsafe auto trait Freeze {}
#[lang = "drop_in_place"]
unsafe fn drop_in_place<T: PointeeSized>(_: *mut T) {}

pub mod world {
    pub enum Item {
        Nothing,
        Coins(i32),
    }

    pub struct Hero {
        pub hp: i32,
        pub item: Item,
    }

    pub static mut HERO: Hero = Hero { hp: 4, item: Item::Coins(12) };

    impl Hero {
        #[inline(never)]
        pub fn heal(to: i32) {
            unsafe { HERO.hp = to } // in heal
        }
    }
}

#[no_mangle]
pub extern "C" fn main() -> ! {
    loop {
        world::Hero::heal(7); // call heal
    }
}
