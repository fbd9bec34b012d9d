//! Groups of nodes that the user names, such as racks or switches.

use std::fmt;

use wildmatch::WildMatch;

use crate::values::{Domain, Kind};

/// The value of `node_groups`: names, each with patterns for its hosts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NodeGroups(Vec<(String, Vec<String>)>);

impl NodeGroups {
    /// The index of the first group that holds `host`, by its full name or its first part.
    pub fn group_of(&self, host: &str) -> Option<usize> {
        let short = host.split('.').next().unwrap_or(host);
        let holds = |pattern: &String| {
            [host, short].iter().any(|name| WildMatch::new_case_insensitive(pattern).matches(name))
        };
        self.0.iter().position(|(_, patterns)| patterns.iter().any(holds))
    }

    /// Whether no group is named.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for NodeGroups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups: Vec<_> =
            self.0.iter().map(|(name, hosts)| format!("{name}={}", hosts.join(","))).collect();
        f.write_str(&if groups.is_empty() { "none".into() } else { groups.join("; ") })
    }
}

pub(crate) struct Groups;

impl Kind for Groups {
    type Value = NodeGroups;

    fn parse(&self, text: &str) -> Option<NodeGroups> {
        if text.eq_ignore_ascii_case("none") {
            return Some(NodeGroups::default());
        }
        let word = |text: &str| {
            let (word, allowed) =
                (text.trim(), |c: char| c.is_alphanumeric() || "-_.*?".contains(c));
            (!word.is_empty() && word.chars().all(allowed)).then(|| word.to_owned())
        };
        let group = |text: &str| {
            let (name, hosts) = text.split_once('=')?;
            Some((word(name)?, hosts.split(',').map(word).collect::<Option<_>>()?))
        };
        text.trim_end_matches(';').split(';').map(group).collect::<Option<_>>().map(NodeGroups)
    }

    fn show(&self, groups: NodeGroups) -> String {
        groups.to_string()
    }

    fn domain(&self) -> Domain {
        Domain::Text("none, or groups of host names like `rack1=n0*,n10; rack2=n2?`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_in_the_first_group_that_names_it() {
        let groups = Groups.parse("rack1 = n0*, N10 ; rack2=n??;").unwrap();
        assert_eq!(groups.to_string(), "rack1=n0*,N10; rack2=n??");
        let hosts = ["n01", "n10.example.org", "n11", "gpu1"];
        assert_eq!(hosts.map(|host| groups.group_of(host)), [Some(0), Some(0), Some(1), None]);
        for bad in ["n01,n02", "rack1=", "rack1=n[01-10]", "a=b;;c=d"] {
            assert_eq!(Groups.parse(bad), None, "{bad}");
        }
    }
}
