//! All the layers together.

use std::path::Path;
use std::sync::LazyLock;

use collsel_algorithms::{Collective, CopyMode, Protocol, Shape, Transport};
use serde::{Deserialize, Serialize};

use crate::document::Document;
use crate::error::quote;
use crate::overrides::{Demands, Environment, PROFILE_VARIABLE};
use crate::search::{self, Found};
use crate::values::UNLIMITED;
use crate::{Device, DeviceClass, Error, Layer, Overrides, Parameter, Parameters, Profile};
use crate::{Experiment, Places, Settings, Severity, Table};

/// Every layer that has a say, strongest first: code, environment, any overlays, the device's
/// profile, the shipped default for its class, and the generic default.
///
/// One rank [assembles](Self::assemble) it and sends it to the others, so that all choose alike.
#[derive(Clone, Debug)]
pub struct Stack {
    code: Demands,
    environment: Demands,
    /// Strongest first.
    profiles: Vec<Document>,
    facts: Facts,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Facts {
    class: DeviceClass,
    /// Whether the ranks of a node talk through shared memory.
    shared_memory: bool,
    /// Which of [`FOR_CPUS`] matches.
    cpu: Option<usize>,
    description: String,
    warnings: Vec<String>,
    trace: Option<String>,
    experiment: Option<Experiment>,
}

/// A stack on its way to another rank.
#[derive(Serialize, Deserialize)]
struct Message {
    code: Vec<(String, String)>,
    environment: Vec<(String, String)>,
    /// The origin and the text of each.
    profiles: Vec<(String, String)>,
    facts: Facts,
}

macro_rules! shipped {
    ($file:literal) => {
        LazyLock::new(|| {
            Document::parse(include_str!(concat!("../devices/", $file)), $file)
                .expect("shipped profiles pass lint")
        })
    };
}

static GENERIC: LazyLock<Document> = shipped!("generic.yaml");
static SHARED_MEMORY: LazyLock<Document> = shipped!("shared-memory.yaml");
static XEON: LazyLock<Document> = shipped!("xeon.yaml");
static EPYC: LazyLock<Document> = shipped!("epyc.yaml");
static FOR_CPUS: [&LazyLock<Document>; 2] = [&XEON, &EPYC];
static TCP: LazyLock<Document> = shipped!("tcp.yaml");
static RDMA: LazyLock<Document> = shipped!("rdma.yaml");

impl Stack {
    /// Reads the variables in `environment`, then finds and checks the profile for `device`.
    pub fn assemble(
        overrides: &Overrides,
        environment: impl IntoIterator<Item = (String, String)>,
        device: &Device,
    ) -> Result<Self, Error> {
        let variables = environment.into_iter().filter(|(name, _)| overrides.reads(name));
        let Environment { profile, trace, learn, demands, mut warnings } =
            Environment::read(variables)?;
        if let (Some(Experiment::Compare(_)), Some(_)) = (&overrides.experiment, &learn) {
            return Err(Error::new(
                "COLLSEL_LEARN and COLLSEL_COMPARE are both set; learn in one run, and compare in the next",
            ));
        }
        let (mut experiment, mut learnt) =
            (overrides.experiment.clone().or(learn.map(Experiment::Learn)), None);
        if let Some(Experiment::Learn(path) | Experiment::Compare(path)) = &mut experiment {
            // The program may change its folder.
            *path = std::path::absolute(&*path)
                .map_err(|error| Error::new(error).within(&*path))?
                .display()
                .to_string();
        }
        if let Some(Experiment::Learn(folder)) = &experiment {
            learnt = Some(Path::new(folder).join(Profile::FILE_NAME))
                .filter(|file| file.metadata().is_ok_and(|it| it.len() > 0));
        }
        let place = overrides.profile.as_deref().or(profile.as_deref().map(Path::new));
        let mut layers = place.map(Places::parse).unwrap_or_default().layers;
        layers.splice(..0, learnt.map(|file| vec![file]));
        let (mut profiles, mut reasons) = (Vec::<Document>::new(), Vec::new());
        for (index, entries) in layers.iter().enumerate() {
            // An overlay need not bear the device's name.
            let found = match search::find(entries, device, overrides.device.as_deref()) {
                Err(_) if index + 1 < layers.len() => search::find(entries, device, None),
                found => found,
            };
            let Found { document, reason, warning } = found?;
            if document
                .as_ref()
                .is_some_and(|it| profiles.iter().any(|above| above.text == it.text))
            {
                continue;
            }
            warnings.extend(warning);
            warnings.extend(document.as_ref().map(resolve_all).transpose()?.flatten());
            profiles.extend(document);
            reasons.push(reason);
        }
        if layers.is_empty() {
            if let Some(name) = &overrides.device {
                let remedy = format!("name its folder, for instance in {PROFILE_VARIABLE}");
                return Err(Error::new(format!("no profile of device {}; {remedy}", quote(name))));
            }
            reasons.push(format!("the shipped defaults: {PROFILE_VARIABLE} names no profile"));
        }
        Ok(Self {
            code: overrides.demands.clone(),
            environment: demands,
            profiles,
            facts: Facts {
                class: device.class,
                shared_memory: true,
                cpu: FOR_CPUS.iter().position(|it| it.profile.matches.mismatch(device).is_none()),
                description: reasons.join("; under it, "),
                warnings,
                trace,
                experiment,
            },
        })
    }

    /// Leaves out the shipped default for one node, which was measured over shared memory.
    pub fn without_shared_memory(mut self) -> Self {
        self.facts.shared_memory = false;
        self
    }

    /// What the user should hear once: a profile for another device, a misspelt variable.
    pub fn warnings(&self) -> &[String] {
        &self.facts.warnings
    }

    /// Which profile loaded and why, on one line.
    pub fn describe(&self) -> String {
        self.facts.description.clone()
    }

    /// The strongest profile that loaded.
    pub fn profile(&self) -> Option<&Profile> {
        self.profiles().next()
    }

    /// Every profile that loaded, strongest first.
    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.profiles.iter().map(|document| &document.profile)
    }

    /// The value of `COLLSEL_TRACE`, with its placeholders.
    pub fn trace_name(&self) -> Option<&str> {
        self.facts.trace.as_deref()
    }

    /// What is done with the program's own calls, beside making them.
    pub fn experiment(&self) -> Option<&Experiment> {
        self.facts.experiment.as_ref()
    }

    /// The stack as a message for the other ranks.
    pub fn encode(&self) -> Vec<u8> {
        let message = Message {
            code: self.code.pairs(),
            environment: self.environment.pairs(),
            profiles: self.profiles.iter().map(|d| (d.origin.clone(), d.text.clone())).collect(),
            facts: self.facts.clone(),
        };
        serde_yaml::to_string(&message).expect("any text can be written").into_bytes()
    }

    /// The stack that was [encoded](Self::encode). Reads no file and no variable.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        let Message { code, environment, profiles, facts } = serde_yaml::from_slice(bytes)
            .map_err(|error| {
                Error::new(format!(
                    "unreadable settings from another rank ({error}); run one build everywhere"
                ))
            })?;
        let demands = |pairs: Vec<(String, String)>| {
            let mut demands = Demands::default();
            pairs.iter().try_for_each(|(name, value)| demands.set(name, value)).map(|()| demands)
        };
        let profiles = profiles.iter().map(|(origin, text)| Document::parse(text, origin));
        let profiles = profiles.collect::<Result<_, _>>()?;
        Ok(Self { code: demands(code)?, environment: demands(environment)?, profiles, facts })
    }

    /// The parameters for a communicator of this shape.
    pub fn parameters(&self, shape: Shape) -> Parameters {
        let mut parameters = Parameters::default();
        for (_, settings) in self.settings(shape).iter().rev() {
            settings.apply(&mut parameters);
        }
        parameters
    }

    /// The parameters that the environment sets, and then those that the program does.
    pub fn given_parameters(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.environment.settings.iter().chain(self.code.settings.iter())
    }

    /// Whether the program or the environment forces some algorithm.
    pub fn forces_algorithms(&self) -> bool {
        !(self.code.forced.is_empty() && self.environment.forced.is_empty())
    }

    /// Whether any parameter, rule or forced algorithm has the kernel copy messages, in a job of
    /// this shape.
    pub fn asks_for_single_copy(&self, shape: Shape) -> bool {
        let Parameters { single_copy, single_copy_bytes, .. } = self.parameters(shape);
        (self.transports(shape).filter_map(|transport| transport.copy))
            .chain((single_copy_bytes != UNLIMITED).then_some(single_copy))
            .any(|it| it != CopyMode::Packets)
    }

    /// Whether any of them has messages go between nodes by one-sided calls.
    pub fn asks_for_one_sided(&self, shape: Shape) -> bool {
        (self.transports(shape).filter_map(|transport| transport.protocol))
            .chain([self.parameters(shape).network_protocol])
            .any(|it| it != Protocol::Send)
    }

    /// The transport settings of every rule and forced algorithm.
    fn transports(&self, shape: Shape) -> impl Iterator<Item = Transport> {
        let rules = self.documents(shape).flat_map(|(_, document)| document.rules());
        let forced = self.code.forced.values().chain(self.environment.forced.values()).cloned();
        let algorithms = rules.filter_map(|placed| placed.resolve().ok()).chain(forced);
        algorithms.map(|algorithm| algorithm.transport())
    }

    /// The rules for a communicator of this shape.
    pub fn table(&self, shape: Shape) -> Table {
        let mut table = Table::default();
        for (layer, document) in self.documents(shape) {
            if let Some(layout) = document.profile.nearest(shape) {
                table.push(layer, document, Some(layout.shape));
            }
            table.push(layer, document, None);
        }
        let (parameters, settings) = (self.parameters(shape), self.settings(shape));
        for collective in Collective::ALL {
            let column = table.column(collective);
            column.code = self.code.forced.get(&collective).cloned();
            column.environment = self.environment.forced.get(&collective).cloned();
            column.scratch_cap = Some(parameters.max_scratch_bytes);
            column.smp_cap =
                Parameter::smp_cap(collective).filter(|_| shape.nodes > 1).and_then(|cap| {
                    let (layer, _) =
                        settings.iter().find(|(_, set)| set.get(cap.name).is_some())?;
                    Some((parameters.max_smp_bytes(collective), *layer))
                });
        }
        table
    }

    /// The layers that are files, strongest first.
    fn documents(&self, shape: Shape) -> impl Iterator<Item = (Layer, &Document)> {
        // Inside one node the network plays no part, whatever the cluster has.
        let class = match self.facts.class {
            _ if shape.nodes == 1 => self.facts.shared_memory.then_some(&*SHARED_MEMORY),
            DeviceClass::Rdma => Some(&*RDMA),
            DeviceClass::Tcp | DeviceClass::SharedMemory => Some(&*TCP),
        };
        let shipped = self.facts.cpu.map(|index| &**FOR_CPUS[index]).into_iter().chain(class);
        let layer =
            |index| if index < self.profiles.len() { Layer::Overlay } else { Layer::Profile };
        let profiles = (1..).map(layer).zip(&self.profiles);
        profiles.chain(shipped.map(|it| (Layer::Class, it))).chain([(Layer::Generic, &*GENERIC)])
    }

    /// What each layer sets, strongest first.
    fn settings(&self, shape: Shape) -> Vec<(Layer, &Settings)> {
        let mut all = vec![
            (Layer::Code, &self.code.settings),
            (Layer::Environment, &self.environment.settings),
        ];
        for (layer, Document { profile, .. }) in self.documents(shape) {
            all.extend(profile.nearest(shape).map(|layout| (layer, &layout.parameters)));
            all.push((layer, &profile.parameters));
        }
        all
    }
}

/// Loading is all or nothing: refuses an unknown name on any layout. Gives the first warning.
fn resolve_all(document: &Document) -> Result<Option<String>, Error> {
    let mut warning = None;
    for finding in document.choices().filter_map(|placed| placed.resolve().err()) {
        if finding.severity == Severity::Error {
            return Err(finding.problem);
        }
        warning.get_or_insert_with(|| finding.problem.to_string());
    }
    Ok(warning)
}
