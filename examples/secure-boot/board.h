/* The registers of an STM32F407 (RM0090) that both programs use: enough to print on USART2. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

/* NOLINTNEXTLINE(performance-no-int-to-ptr): registers are at fixed addresses. */
#define REGISTER(address) (*(volatile uint32_t *)(address))
#define BIT(number) (UINT32_C(1) << (number))

#define CLOCK_HZ 16000000 /* the internal oscillator, which the part starts on */
#define BAUD 38400

#define RCC_AHB1ENR REGISTER(0x40023830)
#define RCC_AHB1ENR_GPIOA BIT(0)
#define RCC_APB1ENR REGISTER(0x40023840)
#define RCC_APB1ENR_USART2 BIT(17)
#define GPIOA_MODER REGISTER(0x40020000)
#define GPIOA_MODER_PA2_ALTERNATE (UINT32_C(2) << 4)
#define GPIOA_AFRL REGISTER(0x40020020)
#define GPIOA_AFRL_PA2_USART2 (UINT32_C(7) << 8)
#define USART2_SR REGISTER(0x40004400)
#define USART2_SR_TC BIT(6)
#define USART2_DR REGISTER(0x40004404)
#define USART2_BRR REGISTER(0x40004408)
#define USART2_CR1 REGISTER(0x4000440C)
#define USART2_CR1_UE BIT(13)
#define USART2_CR1_TE BIT(3)

/* The first two entries of a vector table: enough for programs that take no interrupt. */
typedef struct {
    const void *stack;
    void (*reset)(void);
} vectors;

extern const uint32_t stack_top[];

static inline void console_start(void)
{
    RCC_AHB1ENR |= RCC_AHB1ENR_GPIOA;
    RCC_APB1ENR |= RCC_APB1ENR_USART2;
    (void)RCC_APB1ENR; /* a peripheral wakes some cycles after its clock is enabled */
    GPIOA_AFRL |= GPIOA_AFRL_PA2_USART2;
    GPIOA_MODER |= GPIOA_MODER_PA2_ALTERNATE;
    USART2_BRR = (CLOCK_HZ + BAUD / 2) / BAUD;
    USART2_CR1 = USART2_CR1_UE | USART2_CR1_TE;
}

static inline void say(const char *text)
{
    for (; *text != '\0'; text++) {
        USART2_DR = (uint8_t)*text;
        while ((USART2_SR & USART2_SR_TC) == 0) {
        }
    }
}

__attribute__((noreturn)) static inline void halt(void)
{
    for (;;) {
        __asm__ volatile("1: b 1b"); /* if this is skipped, the loop around it still holds */
    }
}

#endif
