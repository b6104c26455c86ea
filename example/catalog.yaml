# A small shop. docs/catalog.md explains each key.
from: "Acme Shop <no-reply@example.com>"
timeZone: UTC
layout: { file: templates/layout.html }

topics:
  shipping: { label: Shipping updates, subscribedByDefault: true }
  offers:
    {
      label: Offers and reminders,
      subscribedByDefault: false,
      locales: { ko: { label: 혜택 및 알림 } },
    }
  activity: { label: Replies to your reviews, subscribedByDefault: true }

types:
  order_paid:
    event: order.paid
    class: transactional
    # One mail for an order, however often and under whatever event_id it is reported.
    dedupKey: "order:{{ data.order_id }}:paid"
    example:
      order_id: ord_5544
      total: $42.00
      items:
        - { name: Teapot, quantity: 1 }
    channels:
      email:
        subject: "Your order {{ data.order_id }} is confirmed"
        html: { file: templates/order-paid.html }

  order_shipped:
    event: order.shipped
    class: transactional
    topic: shipping
    dedupKey: "order:{{ data.order_id }}:shipped"
    example: { order_id: ord_5544, arrives_on: "2027-03-04" }
    channels:
      email:
        subject: "Order {{ data.order_id }} is on its way"
        text: "It should arrive on {{ data.arrives_on | date: '%A, %-d %B' }}."
    locales:
      ko:
        email:
          subject: "주문 {{ data.order_id }} 상품이 발송되었습니다"
          text: "{{ data.arrives_on | date: '%-m월 %-d일 %A' }}에 도착할 예정입니다."

  password_reset:
    event: password.reset_requested
    class: security
    expiresAfter: 1h
    example: { reset_url: "https://shop.example.com/reset?token=abc" }
    channels:
      email:
        subject: Reset your password
        html: { file: templates/password-reset.html }

  new_login:
    event: user.signed_in
    class: security
    expiresAfter: 24h
    example: { device: Firefox on Linux, at: "2027-03-01T12:00:00Z" }
    channels:
      email:
        subject: New sign-in to your account
        text: |
          Someone signed in with {{ data.device }} on {{ data.at | date: '%-d %B at %H:%M' }}.
          If that was not you, change your password now.

  cart_reminder:
    event: cart.updated
    class: marketing
    topic: offers
    delay: 3h
    # Each change to the cart replaces the waiting reminder, and a checkout cancels it.
    cancelKey: "cart:{{ data.cart_id }}"
    cancelOn: [checkout.completed]
    example: { cart_id: c1 }
    channels:
      email:
        subject: Still thinking it over?
        text: Your cart is waiting.

  review_reply:
    event: review.replied
    class: digest
    topic: activity
    into: daily_replies
    example: { text: Does it drip? }

digests:
  daily_replies:
    when: { daily: "09:00" }
    topic: activity
    channels:
      email:
        subject: "{{ total }} new {% if total == 1 %}reply{% else %}replies{% endif %} to your reviews"
        text: |
          {% for item in items %}- {{ item.data.text }}
          {% endfor %}
