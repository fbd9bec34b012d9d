//! Evaluates the formulas in which the catalog states costs.

/// The value of `text`, whose letters have the given values.
pub fn evaluate(text: &str, letters: &[(char, usize)]) -> f64 {
    let mut parser = Parser { rest: text, letters };
    let value = parser.sum();
    assert_eq!(parser.rest, "", "in {text:?}");
    value
}

struct Parser<'a> {
    rest: &'a str,
    letters: &'a [(char, usize)],
}

impl Parser<'_> {
    fn sum(&mut self) -> f64 {
        let mut value = self.product();
        loop {
            if self.take("+") {
                value += self.product();
            } else if self.take("-") {
                value -= self.product();
            } else {
                return value;
            }
        }
    }

    fn product(&mut self) -> f64 {
        let mut value = self.factor();
        loop {
            if self.take("/") {
                value /= self.factor();
            } else if self.rest.starts_with(|c: char| c.is_alphanumeric() || c == '(') {
                value *= self.factor();
            } else {
                return value;
            }
        }
    }

    fn factor(&mut self) -> f64 {
        if self.take("(") {
            self.bracketed()
        } else if self.take("lg") {
            self.factor().log2()
        } else if self.take("log") {
            self.factor().log2() / self.letter('k').log2()
        } else if self.take("max(") {
            let first = self.sum();
            assert!(self.take(","));
            first.max(self.bracketed())
        } else if self.take("ceil") {
            self.factor().ceil()
        } else {
            let symbol = self.rest.chars().next().unwrap();
            self.rest = &self.rest[1..];
            symbol.to_digit(10).map_or_else(|| self.letter(symbol), f64::from)
        }
    }

    /// The rest of a bracket that has been opened.
    fn bracketed(&mut self) -> f64 {
        let value = self.sum();
        assert!(self.take(")"));
        value
    }

    fn letter(&self, letter: char) -> f64 {
        self.letters.iter().find(|&&(known, _)| known == letter).unwrap().1 as f64
    }

    fn take(&mut self, word: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }
}

#[test]
fn formulas_read_as_on_paper() {
    let letters = [('p', 16), ('k', 4), ('m', 32)];
    assert_eq!(evaluate("2m(p-1)/p", &letters), 60.0);
    assert_eq!(evaluate("m lg p - 1 + log p + ceil(k/3)", &letters), 131.0);
}
