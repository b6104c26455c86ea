export const CHAT_URLS = {
  slack: 'https://hooks.slack.com/services/T000/B000/s3cret',
};
