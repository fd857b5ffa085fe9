import type { Services } from './services.ts';

export class Service {
  protected readonly services: Services;

  constructor(services: Services) {
    this.services = services;
  }

  protected get store(): Services['store'] {
    return this.services.store;
  }
}
