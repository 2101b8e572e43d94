import { Component, ReactNode } from "react";

import { Failure } from "./parts";

/** Keeps a page that cannot be drawn from taking the navigation with it. */
export class Guard extends Component<{ children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {};

  static getDerivedStateFromError(error: Error): { error: string } {
    return { error: `this page cannot be shown: ${error.message}` };
  }

  override render(): ReactNode {
    return this.state.error ? <Failure error={this.state.error} /> : this.props.children;
  }
}
