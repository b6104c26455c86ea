import { createDecipheriv, createECDH, hkdfSync, randomBytes, randomUUID } from 'node:crypto';

const hkdf = (key, salt, info, length) => Buffer.from(hkdfSync('sha256', key, salt, info, length));

/**
 * A browser's end of a Web Push subscription, after RFC 8291 and RFC 8188. `decrypt` gives the
 * message's text.
 */
export function newSubscriber({
  endpoint = `https://updates.push.services.mozilla.com/wpush/v2/${randomUUID()}`,
  privateKey = randomBytes(32),
  auth = randomBytes(16),
} = {}) {
  const pair = createECDH('prime256v1');
  pair.setPrivateKey(privateKey);
  return {
    endpoint,
    keys: { p256dh: pair.getPublicKey('base64url'), auth: auth.toString('base64url') },
    decrypt(base64) {
      const body = Buffer.from(base64, 'base64');
      const recordAt = 21 + body[20];
      const [salt, sender] = [body.subarray(0, 16), body.subarray(21, recordAt)];
      const info = Buffer.concat([Buffer.from('WebPush: info\0'), pair.getPublicKey(), sender]);
      const material = hkdf(pair.computeSecret(sender), auth, info, 32);
      const key = hkdf(material, salt, 'Content-Encoding: aes128gcm\0', 16);
      const cipher = createDecipheriv(
        'aes-128-gcm',
        key,
        hkdf(material, salt, 'Content-Encoding: nonce\0', 12),
      );
      cipher.setAuthTag(body.subarray(-16));
      const padded = Buffer.concat([cipher.update(body.subarray(recordAt, -16)), cipher.final()]);
      const end = padded.findLastIndex((byte) => byte !== 0);
      if (padded[end] !== 2)
        throw new Error('The record does not end with the delimiter of a last record');
      return padded.toString('utf8', 0, end);
    },
  };
}
