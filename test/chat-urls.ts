export const CHAT_URLS = {
  slack: 'https://hooks.slack.com/services/T000/B000/s3cret',
  discord: 'https://discord.com/api/webhooks/1000/s3cret',
};
