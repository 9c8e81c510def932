import type { Locator, Page } from 'playwright-core';

/** The panel as a person finds things in it: by role and by name. */
export class Panel {
  readonly page: Page;
  readonly root: Locator;
  readonly message: Locator;
  readonly transcript: Locator;

  constructor(page: Page) {
    this.page = page;
    this.root = page.locator('codex-bridge-panel');
    this.message = this.root.getByRole('textbox', { name: 'Message' });
    this.transcript = this.root.getByRole('log');
  }

  button = (name: string) => this.root.getByRole('button', { name, exact: true });
  link = (name: string) => this.root.getByRole('link', { name });
  select = (name: string) => this.root.getByRole('combobox', { name, exact: true });
  field = (label: string) => this.root.getByLabel(label, { exact: true });
  confirm = (name: string) => this.root.getByRole('alertdialog').getByRole('button', { name }).click();
  text = (text: string | RegExp) => this.root.getByText(text).first();

  get chatId(): string {
    return new URL(this.page.url()).pathname.split('/')[3] ?? '';
  }

  async send(text: string): Promise<void> {
    await this.message.fill(text);
    await this.button('Send').click();
    await this.transcript.getByText(text).first().waitFor();
  }

  /** Enter on a button that was reached with the keyboard. With no key between, a second Enter counts as a slip. */
  async enter(name: string): Promise<void> {
    await this.page.keyboard.press('Tab');
    await this.button(name).press('Enter');
  }

  /** Leaves for another screen and comes back, without loading the page again. */
  async detour(): Promise<void> {
    await this.root.getByRole('link', { name: /^Inbox/ }).click();
    await this.root.getByRole('heading', { name: 'Inbox', level: 1 }).waitFor();
    await this.page.goBack();
    await this.root.getByRole('heading', { name: 'Inbox', level: 1 }).waitFor({ state: 'detached' });
  }

  /** Reads the clipboard by pasting it, since a page on plain HTTP has no other way. */
  async clipboard(): Promise<string> {
    const field = await this.page.evaluateHandle(() => document.body.appendChild(document.createElement('textarea')));
    await field.press('ControlOrMeta+V');
    const text = await field.inputValue();
    await field.evaluate((element) => element.remove());
    return text;
  }
}
