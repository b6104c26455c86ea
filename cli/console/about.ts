/** What the page is looking at. */
export interface About {
  name: string;
  sandbox: boolean;
  channels: string[];
}
