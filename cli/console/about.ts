/** The reply to `GET /_console/about`: which Postroom the console is pointed at. */
export interface About {
  name: string;
  sandbox: boolean;
  channels: string[];
}
