export const CHAT_URLS = {
  slack: 'https://hooks.slack.com/services/T000/B000/s3cret',
  discord: 'https://discord.com/api/webhooks/1000/s3cret',
  teams:
    'https://default0.0a.environment.api.powerplatform.com/powerautomate/automations/direct/workflows/0abc/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=s3cret',
};
