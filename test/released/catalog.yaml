# The catalog that the stored states were made with. It must go on loading as it is.
from: Acme <no-reply@example.com>
topics:
  news: { label: News, subscribedByDefault: true }
digests:
  roundup:
    when: { window: 30m }
    topic: news
    channels:
      email:
        {
          subject: "{{ total }} likes",
          text: "{% for item in items %}{{ item.data.text }} {% endfor %}",
        }
types:
  reset:
    event: reset
    class: security
    expiresAfter: 1h
    example: {}
    channels:
      email: { subject: reset, text: Hello. }
  receipt:
    event: receipt
    class: transactional
    example: {}
    channels:
      email: { subject: receipt, text: Hello. }
  reminder:
    event: reminder
    class: transactional
    delay: 1h
    cancelKey: "cart:{{ user.user_id }}"
    example: {}
    channels:
      email: { subject: reminder, text: Hello. }
  refund:
    event: refund
    class: transactional
    approval: required
    example: {}
    channels:
      email: { subject: refund, text: Hello. }
  offer:
    event: offer
    class: marketing
    topic: news
    example: {}
    channels:
      email: { subject: offer, text: Hello. }
  like:
    event: like
    class: digest
    topic: news
    into: roundup
    example: { text: nice }
  note:
    event: note
    class: transactional
    example: {}
    channels:
      inbox: { title: note, body: Hello. }
      push: { title: note, body: Hello. }
