use leptos::prelude::*;

/// A value that a control shows and sets.
pub struct Binding<T: Send + Sync + 'static> {
    value: Signal<T>,
    set: Callback<T>,
}

impl<T: Send + Sync> Clone for Binding<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Send + Sync> Copy for Binding<T> {}

impl<T: Clone + PartialEq + Send + Sync> Binding<T> {
    pub fn new(value: impl Into<Signal<T>>, set: impl Fn(T) + Send + Sync + 'static) -> Self {
        Self {
            value: value.into(),
            set: Callback::new(set),
        }
    }

    pub fn to(signal: RwSignal<T>) -> Self {
        Self::new(signal, move |value| signal.set(value))
    }

    /// Binds one part of the value, such as a field. Setting the part sets the whole.
    pub fn part<P>(
        self,
        part: impl Fn(&mut T) -> &mut P + Copy + Send + Sync + 'static,
    ) -> Binding<P>
    where
        P: Clone + PartialEq + Send + Sync,
    {
        let current = Memo::new(move |_| part(&mut self.get()).clone());
        let set = move |value| {
            let mut whole = self.value.get_untracked();
            *part(&mut whole) = value;
            self.set(whole);
        };
        Binding::new(current, set)
    }

    pub fn get(self) -> T {
        self.value.get()
    }

    pub fn set(self, value: T) {
        self.set.run(value);
    }
}
