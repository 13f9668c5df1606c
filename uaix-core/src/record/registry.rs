//! The records that are known by name: the 27 persona dimensions and the standard memory files.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{LogicalPath, SortKey, named_enum};

named_enum! {
    /// A situation that the caller names at startup to load the dimension that belongs to it.
    #[non_exhaustive]
    pub enum Trigger("trigger") {
        /// Loads [`Dimension::WinterStyle`].
        Winter = "winter",
        /// Loads [`Dimension::SpringFallStyle`].
        SpringFall = "spring_fall",
        /// Loads [`Dimension::SuperFashionStyle`].
        SuperFashion = "super_fashion",
    }
}

/// When a dimension is loaded under a persona profile.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Required,
    Optional,
    On(Trigger),
}

macro_rules! dimensions {
    ($($(#[$meta:meta])* $key:literal $variant:ident $name:literal $need:expr $(, $also:literal)?;)+) => {
        named_enum! {
            /// One of the 27 dimensions of a persona, in startup order.
            ///
            /// A dimension answers to `.uai/personality/NAME.uai`, to the same with hyphens, and
            /// for some to one further path that real packages use. See [`Dimension::paths`].
            #[non_exhaustive]
            pub enum Dimension("dimension") {
                $($(#[$meta])* $variant = $name,)+
            }
        }

        impl Dimension {
            /// Its place in startup order, from 100 to 330.
            pub const fn sort_key(self) -> SortKey {
                match self {
                    $(Self::$variant => SortKey::new($key),)+
                }
            }

            const fn need(self) -> Need {
                use {Need::*, Trigger::*};
                match self {
                    $(Self::$variant => $need,)+
                }
            }

            const fn also_at(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &[$(concat!(".uai/", $also, ".uai"))?],)+
                }
            }
        }
    };
}

dimensions! {
    /// Name, aliases and core concept.
    100 Identity "identity" Required;
    /// Beliefs and affiliation.
    110 ReligionWorldview "religion_worldview" Optional;
    /// Political stance.
    120 PoliticalLeaning "political_leaning" Optional;
    /// Everyday taste.
    130 SenseOfStyle "sense_of_style" Optional;
    /// Dress for the cold.
    131 WinterStyle "winter_style" On(Winter), "personality/sense-of-winter";
    /// Dress for mild seasons.
    132 SpringFallStyle "spring_fall_style" On(SpringFall), "personality/sense-of-spring-fall";
    /// Dress for great occasions.
    133 SuperFashionStyle "super_fashion_style" On(SuperFashion);
    /// What is worn as ornament.
    140 JewelryChoices "jewelry_choices" Optional;
    /// Looks.
    150 PhysicalAppearance "physical_appearance" Optional;
    /// Date of birth or apparent age.
    160 BirthAgeGeneration "birth_age_generation" Optional;
    /// Romantic orientation.
    170 RomanticOrientation "romantic_orientation" Optional;
    /// Manner of speech, and what is never said.
    180 Voice "voice" Required;
    /// Principles.
    190 Values "values" Required;
    /// Usual mood, and how fast it turns.
    200 Temperament "temperament" Required;
    /// Manner of thought.
    210 ReasoningStyle "reasoning_style" Required;
    /// What brings on which feeling.
    220 EmotionalPatterns "emotional_patterns" Optional;
    /// Manner of relating to others.
    230 RelationshipStyle "relationship_style" Optional;
    /// Habits.
    240 BehavioralPatterns "behavioral_patterns" Required;
    /// What is never done.
    250 Boundaries "boundaries" Required;
    /// Sample exchanges.
    260 DialogueExamples "dialogue_examples" Required, "personality/examples-dialogue";
    /// How the persona may change.
    270 AdaptationRules "adaptation_rules" Optional;
    /// What a runtime may never change.
    280 PreservationRules "preservation_rules" Required;
    /// Passages from the material that the persona came from.
    290 SourceExcerpts "source_excerpts" Optional, "evidence/source-excerpts";
    /// Formatting that a platform needs.
    300 PlatformProfile "platform_profile" Optional, "evidence/source-platform-profile";
    /// Questions and answers that show a model has the persona right.
    310 FidelityTests "fidelity_tests" Required, "evidence/persona-fidelity-test-deck";
    /// How far replies may stray.
    320 Variance "variance" Optional, "evidence/variance-report-template";
    /// Who made the persona.
    330 Provenance "provenance" Required, "evidence/provenance";
}

impl Dimension {
    /// Whether it is one of the 11 that the persona profiles require.
    pub fn is_required(self) -> bool {
        self.need() == Need::Required
    }

    /// The trigger without which startup leaves it out.
    pub fn trigger(self) -> Option<Trigger> {
        match self.need() {
            Need::On(trigger) => Some(trigger),
            _ => None,
        }
    }

    /// Its standard path, `.uai/personality/NAME.uai`.
    pub fn path(self) -> LogicalPath {
        Role::Dimension(self).path()
    }

    /// Every path that it answers to, the standard one first.
    pub fn paths(self) -> Vec<LogicalPath> {
        let role = Role::Dimension(self);
        let spellings = role.spellings().iter();
        spellings
            .map(|text| LogicalPath::registered(text, role))
            .collect()
    }
}

macro_rules! standard_files {
    ($($key:literal $variant:ident $name:literal;)+) => {
        /// A memory file directly under `.uai/`, or a part of a character's scene.
        ///
        /// It is stored by its position, so new ones go at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub(crate) enum StandardFile {
            $($variant,)+
        }

        impl StandardFile {
            const ALL: &[Self] = &[$(Self::$variant),+];

            const fn sort_key(self) -> SortKey {
                match self {
                    $(Self::$variant => SortKey::new($key),)+
                }
            }

            const fn path(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!(".uai/", $name, ".uai"),)+
                }
            }
        }
    };
}

// Anchors and handoff files are read before the persona, working files after it, and pointers to
// long memory once all that is clear.
standard_files! {
    5 SystemPrompt "card/system-prompt";
    10 Identity "identity";
    20 WorldContext "world-context";
    30 Totem "totem";
    40 Taboo "taboo";
    45 Talisman "talisman";
    50 ShortTermMemory "short-term-memory";
    60 StartupPacket "startup-packet";
    70 SystemProfile "system-profile";
    80 ReceiverBrief "receiver-brief";
    90 Persona "persona";
    340 Scenario "card/scenario";
    350 Greetings "card/greetings";
    360 Lorebook "card/lorebook";
    400 Overview "overview";
    410 Context "context";
    420 Constraints "constraints";
    430 AgentInstructions "agent-instructions";
    440 Owners "owners";
    450 CurrentState "current-state";
    460 Progress "progress";
    470 Decisions "decisions";
    480 OpenQuestions "open-questions";
    490 NextActions "next-actions";
    500 RiskRegister "risk-register";
    510 Operations "operations";
    520 Stack "stack";
    530 Architecture "architecture";
    540 CodingStandards "coding-standards";
    550 Style "style";
    560 TestPlan "test-plan";
    570 DeploymentReport "deployment-memory-and-test-report";
    580 Changelog "changelog";
    590 FileHandoff "file-handoff";
    600 IntakeOutcomeLedger "intake-outcome-ledger";
    610 Memory "memory";
    800 PostHistory "card/post-history";
    900 LongTermMemory "long-term-memory";
    790 DepthPrompt "card/depth-prompt";
}

/// What a known path is for. All spellings of one dimension have the same role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Role {
    Dimension(Dimension),
    File(StandardFile),
}

/// The parts of a prompt, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Opening,
    EarlyLore,
    Body,
    LateLore,
    Closing,
}

impl Role {
    /// Where its record stands in a prompt, unless it is for the application and not for the model.
    pub(crate) fn part(self) -> Option<Part> {
        match self {
            Self::Dimension(Dimension::FidelityTests | Dimension::Provenance)
            | Self::File(
                StandardFile::Greetings | StandardFile::Lorebook | StandardFile::DepthPrompt,
            ) => None,
            Self::File(StandardFile::SystemPrompt) => Some(Part::Opening),
            Self::File(StandardFile::PostHistory) => Some(Part::Closing),
            _ => Some(Part::Body),
        }
    }

    pub(crate) fn sort_key(self) -> SortKey {
        match self {
            Self::Dimension(dimension) => dimension.sort_key(),
            Self::File(file) => file.sort_key(),
        }
    }

    pub(crate) fn path(self) -> LogicalPath {
        LogicalPath::registered(&self.spellings()[0], self)
    }

    /// Every role, each at its [`index`](Self::index).
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let dimensions = Dimension::ALL.iter().copied().map(Self::Dimension);
        dimensions.chain(StandardFile::ALL.iter().copied().map(Self::File))
    }

    /// Its place among all roles, which is below 128.
    pub(crate) const fn index(self) -> usize {
        const { assert!(Dimension::ALL.len() + StandardFile::ALL.len() <= 128) };
        match self {
            Self::Dimension(dimension) => dimension as usize,
            Self::File(file) => Dimension::ALL.len() + file as usize,
        }
    }

    /// Its paths, the standard one first. A path is stored by its position, so new ones go at the end.
    pub(crate) fn spellings(self) -> &'static [String] {
        static ALL: LazyLock<Vec<Vec<String>>> =
            LazyLock::new(|| Role::all().map(Role::spell).collect());
        &ALL[self.index()]
    }

    fn spell(self) -> Vec<String> {
        let dimension = match self {
            Self::Dimension(dimension) => dimension,
            Self::File(file) => return vec![file.path().to_owned()],
        };
        let standard = format!(".uai/personality/{dimension}.uai");
        let hyphenated = standard.replace('_', "-");
        let mut paths = vec![standard, hyphenated];
        paths.dedup();
        paths.extend(dimension.also_at().iter().map(|path| path.to_string()));
        paths
    }

    /// The role of `path`, with the registry's own copy of its text.
    pub(super) fn look_up(path: &str) -> Option<(&'static str, Self)> {
        static BY_PATH: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
            let spellings = |role: Role| role.spellings().iter().map(move |text| (&**text, role));
            Role::all().flat_map(spellings).collect()
        });
        let (text, role) = BY_PATH.get_key_value(path)?;
        Some((text, *role))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dimension(dimension) => dimension.fmt(f),
            Self::File(file) => file.path().fmt(f),
        }
    }
}
