//! The extensions that a scenario can name: services, brains, behaviours, device models and strategies.

use orrery_devices::{DeviceModel, DeviceModels};
use orrery_model::extension::DuplicateId;
use orrery_model::service::{Service, Services};
use orrery_model::strategy::{Strategies, Strategy};
use orrery_pilot::{Brain, Brains};
use orrery_ships::{Behaviour, Behaviours};

/// The code that content can name. The default holds what is built in.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    pub(crate) brains: Brains,
    behaviours: Behaviours,
    device_models: DeviceModels,
    strategies: Strategies,
    services: Services,
}

impl Registry {
    /// Adds a brain under its [`Brain::ID`].
    pub fn with_brain<B: Brain>(mut self) -> Result<Registry, DuplicateId> {
        self.brains.add::<B>().map(|()| self)
    }

    /// Adds a behaviour under its [`Behaviour::ID`].
    pub fn with_behaviour<B: Behaviour>(mut self) -> Result<Registry, DuplicateId> {
        self.behaviours.add::<B>().map(|()| self)
    }

    /// Adds a model for the devices that its [`DeviceModel::SELECTOR`] picks.
    pub fn with_device_model<M: DeviceModel>(mut self) -> Result<Registry, DuplicateId> {
        self.device_models.add::<M>().map(|()| self)
    }

    /// Adds a strategy under its [`Strategy::ID`].
    pub fn with_strategy<S: Strategy>(mut self) -> Result<Registry, DuplicateId> {
        self.strategies.add::<S>().map(|()| self)
    }

    /// Adds a service under its [`Service::ID`].
    pub fn with_service<S: Service>(mut self) -> Result<Registry, DuplicateId> {
        self.services.add::<S>().map(|()| self)
    }

    #[doc(hidden)]
    pub fn services(&self) -> &Services {
        &self.services
    }

    #[doc(hidden)]
    pub fn strategies(&self) -> &Strategies {
        &self.strategies
    }

    #[doc(hidden)]
    pub fn device_models(&self) -> &DeviceModels {
        &self.device_models
    }

    /// The brains' ids, sorted.
    pub fn brains(&self) -> impl Iterator<Item = &'static str> {
        self.brains.ids()
    }

    #[doc(hidden)]
    pub fn behaviours(&self) -> &Behaviours {
        &self.behaviours
    }
}
