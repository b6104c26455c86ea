import { Validations } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IQueue, Queue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { DeadLetterSettings } from '../../core/stack/dead-letters.ts';
import { secureQueue } from './queue.ts';
import type { Worker } from './worker.ts';

/** Knows every dead-letter queue, also those made later, so that sweep can count their messages and the API can move them. */
export class DeadLetters {
  readonly #settings: DeadLetterSettings = { like: '', queues: {} };
  readonly #workers: Worker[] = [];
  readonly #counting = new PolicyStatement({ actions: ['sqs:GetQueueAttributes'] });
  readonly #taking = new PolicyStatement({
    actions: ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:ChangeMessageVisibility'],
  });
  readonly #sending = new PolicyStatement({ actions: ['sqs:SendMessage'] });

  /** `name` is how operators know it. */
  create(scope: Construct, id: string, name: string, fifo?: true): Queue {
    const queue = secureQueue(scope, id, { fifo });
    Validations.of(queue).acknowledge({
      id: 'AwsSolutions-SQS3',
      reason: 'This is itself a dead-letter queue.',
    });
    for (const statement of [this.#counting, this.#taking]) statement.addResources(queue.queueArn);
    this.#settings.like ||= queue.queueUrl;
    this.#set(name, [queue.queueName]);
    return queue;
  }

  redrivesTo(name: string, to: IQueue): void {
    this.#sending.addResources(to.queueArn);
    this.#set(name, [this.#settings.queues[name]?.[0] ?? '', to.queueName]);
  }

  letCount(worker: Worker): void {
    worker.function.addToRolePolicy(this.#counting);
    this.#workers.push(worker);
    worker.addSetting('DEAD_LETTERS', this.#settings);
  }

  letMove(worker: Worker): void {
    this.letCount(worker);
    for (const statement of [this.#taking, this.#sending])
      worker.function.addToRolePolicy(statement);
  }

  #set(name: string, names: DeadLetterSettings['queues'][string]): void {
    this.#settings.queues[name] = names;
    for (const worker of this.#workers) worker.addSetting('DEAD_LETTERS', this.#settings);
  }
}
